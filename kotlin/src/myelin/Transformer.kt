// <myelin/transformer.hpp> gives the rules and the sizes.
package myelin

/** How the second matrix of a product is stored. A linear layer keeps its weights N_BY_K. */
public enum class MatmulLayout { K_BY_N, N_BY_K }

public enum class RopePairing { HALVES, INTERLEAVED }

public data class KvShape(val sequences: Int, val capacity: Int, val kvHeads: Int, val headSize: Int) {
    internal fun sides() = sizes(sequences, capacity, kvHeads, headSize)
}

private const val LOGITS = 1

public fun Context.matmul(
    a: Floats, b: Floats, m: Int, k: Int, n: Int, c: Floats, layout: MatmulLayout = MatmulLayout.K_BY_N,
): Unit = call { abi.myelin_matmul(it, view(a), view(b), CSizes3Choice(sizes(m, k, n), layout.ordinal), view(c)) }

public fun Context.rmsNorm(x: Floats, weights: Floats, rows: Int, columns: Int, epsilon: Float, y: Floats): Unit =
    call { abi.myelin_rms_norm(it, view(x), view(weights), size(rows), size(columns), epsilon, view(y)) }

public fun Context.softmax(x: Floats, rows: Int, columns: Int, y: Floats): Unit =
    call { abi.myelin_softmax(it, view(x), CSizes2Choice(sizes(rows, columns), LOGITS), view(y)) }

public fun ropeFrequencies(pairs: Int, theta: Float): LongArray = LONGS.memory(pairs).use { host ->
    throwUnlessOk(abi.myelin_rope_frequencies(theta, CArray(host, size(pairs))))
    LONGS.read(host, pairs)
}

public fun Context.rope(
    x: Floats, positions: Ints, frequencies: DeviceArray<LongArray>, tokens: Int, heads: Int, headSize: Int,
    y: Floats, pairing: RopePairing = RopePairing.HALVES,
): Unit = call {
    val shape = CSizes3Choice(sizes(tokens, heads, headSize), pairing.ordinal)
    abi.myelin_rope(it, view(x), view(positions), view(frequencies), shape, view(y))
}

public fun Context.silu(x: Floats, y: Floats): Unit = call { abi.myelin_silu(it, view(x), view(y)) }

public fun Context.add(a: Floats, b: Floats, y: Floats): Unit = call { abi.myelin_add(it, view(a), view(b), view(y)) }

public fun Context.mul(a: Floats, b: Floats, y: Floats): Unit = call { abi.myelin_mul(it, view(a), view(b), view(y)) }

public fun Context.kvCacheWrite(
    k: Floats, v: Floats, lengths: Ints, shape: KvShape, tokens: Int, kCache: Halves, vCache: Halves,
): Unit = call {
    abi.myelin_kv_cache_write(
        it, view(k), view(v), view(lengths), CSizes4(shape.sides()), size(tokens), view(kCache), view(vCache),
    )
}

public fun Context.kvCacheRead(
    kCache: Halves, vCache: Halves, lengths: Ints, shape: KvShape, tokens: Int, k: Floats, v: Floats,
): Unit = call {
    abi.myelin_kv_cache_read(
        it, view(kCache), view(vCache), view(lengths), CSizes4(shape.sides()), size(tokens), view(k), view(v),
    )
}

public fun Context.attention(
    q: Floats, kCache: Halves, vCache: Halves, lengths: Ints, cache: KvShape, tokens: Int, heads: Int, y: Floats,
): Unit = call {
    val shape = CSizes6(cache.sides() + sizes(tokens, heads))
    abi.myelin_attention(it, view(q), view(kCache), view(vCache), view(lengths), shape, view(y))
}
