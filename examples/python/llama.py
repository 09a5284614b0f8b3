"""Decodes a Llama-style model from Hugging Face, with myelin's ops for all its arithmetic."""

import argparse
from collections.abc import Iterator

import myelin
import torch
import transformers
from torch import Tensor
from transformers import PreTrainedModel, PreTrainedTokenizerBase

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def load(name: str) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    return transformers.AutoTokenizer.from_pretrained(name), model


def prompt_for(tokenizer: PreTrainedTokenizerBase, question: str) -> list[int]:
    chat = [{"role": "user", "content": question}]
    return list(tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"])


class Llama:
    """Takes only the weights and sizes of a model of `transformers`."""

    def __init__(self, model: PreTrainedModel, device: str = "cpu") -> None:
        self.config = config = model.config
        rope = getattr(config, "rope_parameters", {})
        self.weights = {name: each.to(device) for name, each in model.state_dict().items()}
        has_bias = any(name.endswith("bias") for name in self.weights)
        if config.model_type != "llama" or rope.get("rope_type") != "default" or has_bias:
            raise ValueError("this example takes a Llama with plain rope and no biases")
        frequencies = myelin.rope_frequencies(config.head_dim // 2, theta=rope["rope_theta"])
        self.frequencies = torch.from_numpy(frequencies).to(device)
        self.device = device

    def linear(self, x: Tensor, name: str) -> Tensor:
        return myelin.matmul(x, self.weights[f"{name}.weight"], layout="nk")

    def norm(self, x: Tensor, name: str) -> Tensor:
        return myelin.rms_norm(x, self.weights[f"{name}.weight"], epsilon=self.config.rms_norm_eps)

    def attend(
        self, x: Tensor, name: str, cache: Tensor, positions: Tensor, lengths: Tensor
    ) -> Tensor:
        heads = (*x.shape[:2], -1, self.config.head_dim)
        q, k, v = (self.linear(x, f"{name}.{part}_proj").view(heads) for part in "qkv")
        q, k = (myelin.rope(each, positions, self.frequencies) for each in (q, k))
        myelin.kv_cache_write(k, v, cache[0], cache[1], lengths)
        mixed = myelin.attention(q, cache[0], cache[1], lengths)
        return self.linear(mixed.flatten(2), f"{name}.o_proj")

    def feed_forward(self, x: Tensor, name: str) -> Tensor:
        gate = myelin.silu(self.linear(x, f"{name}.gate_proj"))
        return self.linear(myelin.mul(gate, self.linear(x, f"{name}.up_proj")), f"{name}.down_proj")

    def logits(self, tokens: Tensor, lengths: Tensor, caches: Tensor) -> Tensor:
        """After tokens[sequences, n], the last of each sequence. Short ones are padded in front."""
        back = torch.arange(-tokens.shape[1], 0, dtype=torch.int32, device=self.device)
        positions = (lengths[:, None] + back).clamp(min=0)
        x = self.weights["model.embed_tokens.weight"][tokens]
        for index, cache in enumerate(caches):
            layer = f"model.layers.{index}"
            normed = self.norm(x, f"{layer}.input_layernorm")
            x = myelin.add(x, self.attend(normed, f"{layer}.self_attn", cache, positions, lengths))
            normed = self.norm(x, f"{layer}.post_attention_layernorm")
            x = myelin.add(x, self.feed_forward(normed, f"{layer}.mlp"))
        return self.linear(self.norm(x[:, -1].contiguous(), "model.norm"), "lm_head")

    def decode(self, prompts: list[list[int]], steps: int) -> Iterator[tuple[Tensor, Tensor]]:
        """Each step's greedy tokens [sequences], and their logits [sequences, vocabulary]."""
        config, longest = self.config, max(map(len, prompts))
        shape = (len(prompts), longest + steps, config.num_key_value_heads, config.head_dim)
        caches = torch.empty(
            config.num_hidden_layers, 2, *shape, dtype=torch.float16, device=self.device
        )
        lengths = torch.tensor(list(map(len, prompts)), dtype=torch.int32, device=self.device)
        tokens = torch.tensor([[0] * (longest - len(p)) + p for p in prompts], device=self.device)
        for step in range(steps):
            logits = self.logits(tokens, lengths + step, caches)
            tokens, _ = myelin.routing_top_k(logits, 1)
            yield tokens[:, 0], logits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("--model", default=MODEL, help="a name on the hub, or a folder")
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    parser.add_argument("--tokens", type=int, default=64, help="the most to decode")
    options = parser.parse_args()
    tokenizer, model = load(options.model)
    prompt, answer = prompt_for(tokenizer, options.question), []
    for tokens, _ in Llama(model, options.device).decode([prompt], options.tokens):
        if tokens.item() == tokenizer.eos_token_id:
            break
        answer.append(tokens.item())
    print(tokenizer.decode(answer))


if __name__ == "__main__":
    main()
