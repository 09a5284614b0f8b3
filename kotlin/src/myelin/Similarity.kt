// <myelin/similarity.hpp> gives the rules and the sizes.
package myelin

import com.sun.jna.Pointer
import com.sun.jna.ptr.LongByReference
import java.io.File

public data class CosineShape(val queries: Int, val keys: Int, val dim: Int) {
    internal fun forC() = CSizes3(sizes(queries, keys, dim))
}

/** Keys, prepared for many searches. */
public class CosineIndex internal constructor(context: Context, pointer: Pointer) :
    Handle(context, pointer, { abi.myelin_cosine_index_destroy(it) }) {
    public val count: Int
    public val dim: Int

    init {
        val keys = LongByReference()
        val length = LongByReference()
        throwUnlessOk(abi.myelin_cosine_index_size(pointer, keys, length))
        count = Math.toIntExact(keys.value)
        dim = Math.toIntExact(length.value)
    }

    /** Writes the file whole or not at all. */
    public fun save(file: File): Unit =
        context.call { abi.myelin_cosine_index_save(context.pointer, context.pointerOf(this), nameOf(file)) }
}

/** C would stop reading the name there, and take another file. */
private fun nameOf(file: File) = file.path.also { require('\u0000' !in it) { "the file's name holds a NUL" } }

/** Keeps a copy of the keys, which are rows of [dim] floats. */
public fun Context.cosineIndex(keys: FloatArray, dim: Int): CosineIndex {
    require(dim > 0 && keys.size % dim == 0) { "${keys.size} floats are not rows of $dim" }
    return FLOATS.memory(keys.size).use { host ->
        FLOATS.write(host, keys)
        val all = CArray(host, size(keys.size))
        val count = size(keys.size / dim)
        adopt { CosineIndex(this, created { abi.myelin_cosine_index_from_host(pointer, all, count, size(dim), it) }) }
    }
}

public fun Context.loadCosineIndex(file: File): CosineIndex =
    adopt { CosineIndex(this, created { abi.myelin_cosine_index_load(pointer, nameOf(file), it) }) }

public fun Context.cosineBatched(queries: Floats, keys: Floats, shape: CosineShape, scores: Floats): Unit =
    call { abi.myelin_cosine_batched(it, view(queries), view(keys), shape.forC(), view(scores)) }

public fun Context.cosineTopK(
    queries: Floats, keys: Floats, shape: CosineShape, k: Int, indices: Ints, scores: Floats,
): Unit = call {
    abi.myelin_cosine_top_k(
        it, view(queries), view(keys), shape.forC(), k.toLong(), view(indices), view(scores), view(null),
    )
}

public fun Context.cosineTopK(
    index: CosineIndex, queries: Floats, queryCount: Int, k: Int, indices: Ints, scores: Floats,
): Unit = call {
    abi.myelin_cosine_top_k_indexed(
        it, pointerOf(index), view(queries), size(queryCount), k.toLong(), view(indices), view(scores), view(null),
    )
}
