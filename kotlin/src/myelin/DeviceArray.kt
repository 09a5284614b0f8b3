package myelin

import com.sun.jna.Memory
import com.sun.jna.Pointer

/** How one of Kotlin's primitive arrays goes to native memory and back. */
internal class Element<A>(
    val bytes: Int,
    val sizeOf: (A) -> Int,
    val write: Pointer.(A) -> Unit,
    val read: Pointer.(size: Int) -> A,
) {
    /** JNA refuses to allocate nothing. */
    fun memory(size: Int) = Memory(maxOf(size(size) * bytes, 1))
}

internal val FLOATS = Element<FloatArray>(4, { it.size }, { write(0, it, 0, it.size) }, { getFloatArray(0, it) })
internal val LONGS = Element<LongArray>(8, { it.size }, { write(0, it, 0, it.size) }, { getLongArray(0, it) })
private val INTS = Element<IntArray>(4, { it.size }, { write(0, it, 0, it.size) }, { getIntArray(0, it) })
private val SHORTS = Element<ShortArray>(2, { it.size }, { write(0, it, 0, it.size) }, { getShortArray(0, it) })
private val BYTES = Element<ByteArray>(1, { it.size }, { write(0, it, 0, it.size) }, { getByteArray(0, it) })

/** An array on the device, such as a `DeviceArray<FloatArray>`. Unsigned numbers go as their bits. */
public class DeviceArray<A> internal constructor(
    context: Context,
    pointer: Pointer,
    private val element: Element<A>,
    public val size: Int,
) : Handle(context, pointer, { abi.myelin_buffer_destroy(it) }) {
    /** Overwrites its first elements, after the work so far. */
    public fun write(values: A) {
        val count = element.sizeOf(values)
        require(count <= size) { "$count elements do not fit in $size" }
        element.memory(count).use { host ->
            element.write(host, values)
            copy { abi.myelin_upload(it, host, context.view(this).data, size(count) * element.bytes) }
        }
    }

    /** Waits for the work so far. */
    public fun read(): A = element.memory(size).use { host ->
        copy { abi.myelin_download(it, context.view(this).data, host, size(size) * element.bytes) }
        element.read(host, size)
    }

    private fun copy(queue: (stream: Pointer) -> Int) = context.locked {
        context.call(queue)
        context.synchronize()
    }
}

private fun <A> Context.allocate(element: Element<A>, count: Int) = adopt {
    val bytes = size(count) * element.bytes
    DeviceArray(this, created { abi.myelin_buffer_create(pointer, bytes, it) }, element, count)
}

private fun <A> Context.upload(element: Element<A>, values: A) =
    allocate(element, element.sizeOf(values)).apply { write(values) }

// These are uninitialised.
public fun Context.floats(size: Int): DeviceArray<FloatArray> = allocate(FLOATS, size)
public fun Context.ints(size: Int): DeviceArray<IntArray> = allocate(INTS, size)
public fun Context.shorts(size: Int): DeviceArray<ShortArray> = allocate(SHORTS, size)
public fun Context.bytes(size: Int): DeviceArray<ByteArray> = allocate(BYTES, size)

public fun Context.upload(values: FloatArray): DeviceArray<FloatArray> = upload(FLOATS, values)
public fun Context.upload(values: LongArray): DeviceArray<LongArray> = upload(LONGS, values)
public fun Context.upload(values: IntArray): DeviceArray<IntArray> = upload(INTS, values)
public fun Context.upload(values: ShortArray): DeviceArray<ShortArray> = upload(SHORTS, values)
public fun Context.upload(values: ByteArray): DeviceArray<ByteArray> = upload(BYTES, values)

public typealias Floats = DeviceArray<FloatArray>
public typealias Ints = DeviceArray<IntArray>
public typealias Bytes = DeviceArray<ByteArray>

/** IEEE half-precision numbers, as their bits. */
public typealias Halves = DeviceArray<ShortArray>
