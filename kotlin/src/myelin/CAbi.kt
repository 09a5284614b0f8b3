// <myelin/myelin.h>, as JNA calls it. A size_t is a Long, since myelin is built for 64 bits only.
@file:Suppress("FunctionName")

package myelin

import com.sun.jna.Library
import com.sun.jna.Native
import com.sun.jna.Pointer
import com.sun.jna.Structure
import com.sun.jna.Structure.FieldOrder
import com.sun.jna.ptr.LongByReference
import com.sun.jna.ptr.PointerByReference

internal abstract class ByValue : Structure(), Structure.ByValue

@FieldOrder("data", "size")
internal class CArray(@JvmField var data: Pointer? = null, @JvmField var size: Long = 0) : ByValue()

@FieldOrder("backend", "device", "cpuThreads", "requireGpu", "withinBounds", "reserved")
internal class CContextOptions(
    @JvmField var backend: Int = 0,
    @JvmField var device: Int = 0,
    @JvmField var cpuThreads: Long = 0,
    @JvmField var requireGpu: Byte = 0,
    @JvmField var withinBounds: Byte = 0,
    @JvmField var reserved: LongArray = LongArray(4),
) : ByValue()

@FieldOrder("backend", "deviceName", "fallbackReason")
internal class CContextFacts : Structure() {
    @JvmField var backend: Int = 0
    @JvmField var deviceName: String = ""
    @JvmField var fallbackReason: String = ""
}

/** A shape that is only sizes. Their order is that of the struct in C. */
@FieldOrder("sizes")
internal class CSizes3(@JvmField var sizes: LongArray = LongArray(3)) : ByValue()

@FieldOrder("sizes")
internal class CSizes4(@JvmField var sizes: LongArray = LongArray(4)) : ByValue()

@FieldOrder("sizes")
internal class CSizes6(@JvmField var sizes: LongArray = LongArray(6)) : ByValue()

/** Sizes, and then one of a few constants. */
@FieldOrder("sizes", "choice")
internal class CSizes2Choice(
    @JvmField var sizes: LongArray = LongArray(2),
    @JvmField var choice: Int = 0,
) : ByValue()

@FieldOrder("sizes", "choice")
internal class CSizes3Choice(
    @JvmField var sizes: LongArray = LongArray(3),
    @JvmField var choice: Int = 0,
) : ByValue()

internal interface CAbi : Library {
    fun myelin_last_message(): String
    fun myelin_last_reason(): String

    fun myelin_context_create(options: CContextOptions, context: PointerByReference): Int
    fun myelin_context_describe(context: Pointer, facts: CContextFacts): Int
    fun myelin_context_destroy(context: Pointer)
    fun myelin_stream_create(context: Pointer, stream: PointerByReference): Int
    fun myelin_stream_synchronize(stream: Pointer): Int
    fun myelin_stream_destroy(stream: Pointer)
    fun myelin_buffer_create(context: Pointer, bytes: Long, buffer: PointerByReference): Int
    fun myelin_buffer_data(buffer: Pointer): Pointer?
    fun myelin_buffer_destroy(buffer: Pointer)
    fun myelin_upload(stream: Pointer, host: Pointer, device: Pointer?, bytes: Long): Int
    fun myelin_download(stream: Pointer, device: Pointer?, host: Pointer, bytes: Long): Int

    fun myelin_pack_ternary(stream: Pointer, values: CArray, rows: Long, columns: Long, words: CArray): Int
    fun myelin_unpack_ternary(stream: Pointer, words: CArray, rows: Long, columns: Long, values: CArray): Int
    fun myelin_ternary_quantize(stream: Pointer, weights: CArray, shape: CSizes3, words: CArray, scales: CArray): Int
    fun myelin_ternary_weights_from_device(
        stream: Pointer, shape: CSizes3, words: CArray, scales: CArray, weights: PointerByReference,
    ): Int
    fun myelin_ternary_weights_destroy(weights: Pointer)
    fun myelin_ternary_gemv(stream: Pointer, weights: Pointer, x: CArray, y: CArray, mode: Int): Int
    fun myelin_ternary_gemm(stream: Pointer, weights: Pointer, x: CArray, batch: Long, y: CArray, mode: Int): Int
    fun myelin_ternary_gemm_i8(
        stream: Pointer, weights: Pointer, x: CArray, xScales: CArray, batch: Long, y: CArray, mode: Int,
    ): Int

    fun myelin_cosine_batched(stream: Pointer, queries: CArray, keys: CArray, shape: CSizes3, scores: CArray): Int
    fun myelin_cosine_top_k(
        stream: Pointer, queries: CArray, keys: CArray, shape: CSizes3, k: Long,
        indices: CArray, scores: CArray, allScores: CArray,
    ): Int
    fun myelin_cosine_index_from_host(
        context: Pointer, keys: CArray, count: Long, dim: Long, index: PointerByReference,
    ): Int
    fun myelin_cosine_index_save(context: Pointer, index: Pointer, file: String): Int
    fun myelin_cosine_index_load(context: Pointer, file: String, index: PointerByReference): Int
    fun myelin_cosine_index_size(index: Pointer, count: LongByReference, dim: LongByReference): Int
    fun myelin_cosine_index_destroy(index: Pointer)
    fun myelin_cosine_top_k_indexed(
        stream: Pointer, index: Pointer, queries: CArray, queryCount: Long, k: Long,
        indices: CArray, scores: CArray, allScores: CArray,
    ): Int

    fun myelin_softmax(stream: Pointer, x: CArray, shape: CSizes2Choice, y: CArray): Int
    fun myelin_matmul(stream: Pointer, a: CArray, b: CArray, shape: CSizes3Choice, c: CArray): Int
    fun myelin_rms_norm(
        stream: Pointer, x: CArray, weights: CArray, rows: Long, columns: Long, epsilon: Float, y: CArray,
    ): Int
    fun myelin_rope_frequencies(theta: Float, frequencies: CArray): Int
    fun myelin_rope(
        stream: Pointer, x: CArray, positions: CArray, frequencies: CArray, shape: CSizes3Choice, y: CArray,
    ): Int
    fun myelin_silu(stream: Pointer, x: CArray, y: CArray): Int
    fun myelin_add(stream: Pointer, a: CArray, b: CArray, y: CArray): Int
    fun myelin_mul(stream: Pointer, a: CArray, b: CArray, y: CArray): Int
    fun myelin_kv_cache_write(
        stream: Pointer, k: CArray, v: CArray, lengths: CArray, shape: CSizes4, tokens: Long,
        kCache: CArray, vCache: CArray,
    ): Int
    fun myelin_kv_cache_read(
        stream: Pointer, kCache: CArray, vCache: CArray, lengths: CArray, shape: CSizes4, tokens: Long,
        k: CArray, v: CArray,
    ): Int
    fun myelin_attention(
        stream: Pointer, q: CArray, kCache: CArray, vCache: CArray, lengths: CArray, shape: CSizes6, y: CArray,
    ): Int
}

internal val abi: CAbi by lazy {
    check(Native.SIZE_T_SIZE == 8) { "myelin needs a 64-bit process" }
    Native.load("myelin_c", CAbi::class.java, mapOf(Library.OPTION_STRING_ENCODING to "UTF-8"))
}

/** C would take a negative size for a huge one. */
internal fun size(value: Int): Long {
    require(value >= 0) { "a size is $value, but cannot be negative" }
    return value.toLong()
}

internal fun sizes(vararg values: Int) = LongArray(values.size) { size(values[it]) }

internal fun throwUnlessOk(status: Int) {
    if (status == 0) return
    val kind = MyelinException.Kind.entries.getOrElse(status - 1) { MyelinException.Kind.OTHER }
    throw MyelinException(kind, abi.myelin_last_reason().ifEmpty { null }, abi.myelin_last_message())
}

internal inline fun created(create: (PointerByReference) -> Int): Pointer {
    val handle = PointerByReference()
    throwUnlessOk(create(handle))
    return handle.value
}
