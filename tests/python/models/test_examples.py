"""The examples of examples/python, on models and libraries that others wrote."""

import os

import llama
import myelin
import numpy as np
import pytest
import search
import snntorch_network
import torch

DEVICE = os.environ.get("MYELIN_TEST_BACKEND", "cpu")
STEPS = 24
QUESTIONS = [
    "What is myelin?",
    "Write a Python function that reverses a list.",
    "Name three rivers.",
    "Why is the sky blue? Answer in two sentences, for a child of eight.",
    "Hi",
    "Translate 'good morning' into French.",
    "What is 17 + 25?",
    "Give me a recipe for pancakes with no eggs and no milk.",
]


@pytest.fixture(scope="module")
def smol():
    tokenizer, model = llama.load(llama.MODEL)
    prompts = [llama.prompt_for(tokenizer, question) for question in QUESTIONS]
    ours = llama.Llama(model, DEVICE)
    return model, ours, prompts, decoded(ours, prompts)


def decoded(model, prompts):
    """Tokens [sequences, steps] and logits [sequences, steps, vocabulary]."""
    return [torch.stack(each, 1).cpu() for each in zip(*model.decode(prompts, STEPS), strict=True)]


@pytest.mark.parametrize("row", range(len(QUESTIONS)))
def test_llama_gives_the_greedy_tokens_of_transformers(smol, row):
    model, _, prompts, (tokens, _) = smol
    prompt = torch.tensor([prompts[row]])
    whole = model.generate(
        prompt, attention_mask=torch.ones_like(prompt), max_new_tokens=STEPS, do_sample=False
    )
    due = whole[0, prompt.shape[1] :].tolist()
    assert len(due) > 3
    assert tokens[row, : len(due)].tolist() == due


@pytest.mark.parametrize("row", range(len(QUESTIONS)))
def test_llama_gives_the_same_bits_alone_as_in_a_batch_of_eight(smol, row):
    _, ours, prompts, (_, logits) = smol
    _, alone = decoded(ours, [prompts[row]])
    assert torch.equal(alone[0].view(torch.int32), logits[row].view(torch.int32))


@pytest.fixture(scope="module")
def embeddings():
    return search.queries_and_keys(search.sentences_of_the_standard_library())


@pytest.mark.parametrize("k", [10, 100])
def test_faiss_differs_only_in_ties_within_the_bound(embeddings, k):
    queries, keys = embeddings
    assert len(keys) > 5000
    roundings = keys.shape[1] // 32 + 5
    bound = (2 * roundings + 4) * 2.0**-24
    index = myelin.CosineIndex(keys, context=myelin.Context(DEVICE))
    ours, scores = myelin.cosine_top_k(queries, index, k)
    their_scores, theirs = search.flat_index(keys).search(queries, k)
    assert search.gaps(queries, keys, ours, theirs).max(initial=0) <= bound
    assert np.abs(scores - their_scores).max() <= bound
    assert k / len(keys) <= search.share_past_the_filter(queries, index, k) < 0.05

    assert search.gaps(queries, keys, ours, np.roll(theirs, 1, 1)).max() > bound


@pytest.mark.parametrize(("reset", "rule"), snntorch_network.RULES.items())
def test_an_snntorch_network_gives_the_same_spikes(reset, rule):
    theirs, ours = snntorch_network.spikes_of_both(reset, rule)
    assert theirs.sum() > 100
    assert torch.equal(ours, theirs)


def test_the_wrong_reset_gives_other_spikes():
    assert not torch.equal(*snntorch_network.spikes_of_both("subtract", "value"))
