// <myelin/ternary.hpp> gives the rules and the sizes.
package myelin

import com.sun.jna.Pointer

public enum class TernaryMode { LIMBS, CHAIN, CHAIN_SKIP_ZEROS }

public data class TernaryShape(val rows: Int, val columns: Int, val groupSize: Int = 128) {
    init {
        require(groupSize > 0) { "groupSize is $groupSize, but must be at least 1" }
    }

    /** How many packed words the matrix has. */
    val words: Int get() = inAllRows(16)

    /** How many scales the matrix has. */
    val scales: Int get() = inAllRows(groupSize)

    private fun inAllRows(unit: Int) = Math.toIntExact(size(rows) * ((size(columns) + unit - 1) / unit))

    internal fun forC() = CSizes3(sizes(rows, columns, groupSize))
}

/** Weights laid out for speed. They need neither the words nor the scales that they were made of. */
public class TernaryWeights internal constructor(
    context: Context,
    pointer: Pointer,
    public val shape: TernaryShape,
) : Handle(context, pointer, { abi.myelin_ternary_weights_destroy(it) })

public fun Context.packTernary(values: Bytes, rows: Int, columns: Int, words: Ints): Unit =
    call { abi.myelin_pack_ternary(it, view(values), size(rows), size(columns), view(words)) }

public fun Context.unpackTernary(words: Ints, rows: Int, columns: Int, values: Bytes): Unit =
    call { abi.myelin_unpack_ternary(it, view(words), size(rows), size(columns), view(values)) }

public fun Context.ternaryQuantize(weights: Floats, shape: TernaryShape, words: Ints, scales: Floats): Unit =
    call { abi.myelin_ternary_quantize(it, view(weights), shape.forC(), view(words), view(scales)) }

public fun Context.ternaryWeights(shape: TernaryShape, words: Ints, scales: Floats): TernaryWeights =
    adopt { stream ->
        val weights = created {
            abi.myelin_ternary_weights_from_device(stream, shape.forC(), view(words), view(scales), it)
        }
        TernaryWeights(this, weights, shape)
    }

public fun Context.ternaryGemv(
    weights: TernaryWeights, x: Floats, y: Floats, mode: TernaryMode = TernaryMode.LIMBS,
): Unit = call { abi.myelin_ternary_gemv(it, pointerOf(weights), view(x), view(y), mode.ordinal) }

public fun Context.ternaryGemm(
    weights: TernaryWeights, x: Floats, batch: Int, y: Floats, mode: TernaryMode = TernaryMode.LIMBS,
): Unit = call { abi.myelin_ternary_gemm(it, pointerOf(weights), view(x), size(batch), view(y), mode.ordinal) }

/** For int8 activations, with a factor for each column or none. */
public fun Context.ternaryGemm(
    weights: TernaryWeights, x: Bytes, xScales: Floats?, batch: Int, y: Floats,
    mode: TernaryMode = TernaryMode.LIMBS,
): Unit = call {
    abi.myelin_ternary_gemm_i8(it, pointerOf(weights), view(x), view(xScales), size(batch), view(y), mode.ordinal)
}
