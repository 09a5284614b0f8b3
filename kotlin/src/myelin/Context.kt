package myelin

import com.sun.jna.Pointer

/** A failure of the library. [reason] is a stable code, such as "device_unavailable". */
public class MyelinException internal constructor(
    public val kind: Kind,
    public val reason: String?,
    message: String,
) : RuntimeException(message) {
    public enum class Kind { INVALID_INPUT, UNAVAILABLE, OUT_OF_MEMORY, LAUNCH, DRIVER, OTHER }
}

public enum class Backend { CPU, CUDA, SIM, WEBGPU }

/**
 * A device and one stream on it. Ops queue their work, and [DeviceArray.read] waits for it.
 *
 * Any threads may share it, and take turns. Closing it closes all that was made with it.
 *
 * @param backend this one or an exception. Without it, CUDA if that works and else the CPU.
 * @param withinBounds floats may lie anywhere within their spec's bound, so any GPU will do.
 */
public class Context(
    backend: Backend? = null,
    device: Int = 0,
    cpuThreads: Int = 0,
    requireGpu: Boolean = false,
    withinBounds: Boolean = false,
) : AutoCloseable {
    internal val pointer: Pointer
    private var stream: Pointer?
    private val handles = mutableSetOf<Handle>()

    /** A failure of queued work that closing a handle came upon. */
    private var unreported: Throwable? = null

    public val backend: Backend
    public val deviceName: String

    /** The code of the reason why CUDA is not in use after all. */
    public val fallbackReason: String?

    init {
        val options = CContextOptions(
            backend?.let { it.ordinal + 1 } ?: 0,
            device,
            size(cpuThreads),
            if (requireGpu) 1 else 0,
            if (withinBounds) 1 else 0,
        )
        pointer = created { abi.myelin_context_create(options, it) }
        val facts = CContextFacts()
        try {
            throwUnlessOk(abi.myelin_context_describe(pointer, facts))
            stream = created { abi.myelin_stream_create(pointer, it) }
        } catch (failure: MyelinException) {
            abi.myelin_context_destroy(pointer)
            throw failure
        }
        this.backend = Backend.entries[facts.backend - 1]
        deviceName = facts.deviceName
        fallbackReason = facts.fallbackReason.ifEmpty { null }
    }

    /** Waits for all the work so far, and throws if any of it failed. */
    public fun synchronize(): Unit = locked {
        throwUnlessOk(abi.myelin_stream_synchronize(it))
        unreported?.let { failure ->
            unreported = null
            throw failure
        }
    }

    @Synchronized
    override fun close() {
        val open = stream ?: return
        handles.toList().forEach { it.close() }
        stream = null
        abi.myelin_stream_destroy(open)
        abi.myelin_context_destroy(pointer)
    }

    @Synchronized
    internal fun <T> locked(body: (stream: Pointer) -> T): T =
        body(checkNotNull(stream) { "the context is closed" })

    internal fun call(body: (stream: Pointer) -> Int) = locked { throwUnlessOk(body(it)) }

    internal fun <T : Handle> adopt(make: (stream: Pointer) -> T): T =
        locked { make(it).also(handles::add) }

    /** Queued work may still use the handle's memory. */
    @Synchronized
    internal fun release(handle: Handle, destroy: () -> Unit) {
        if (!handles.remove(handle)) return
        unreported = runCatching { synchronize() }.exceptionOrNull()
        destroy()
    }

    internal fun pointerOf(handle: Handle): Pointer {
        require(handle.context === this) { "an argument belongs to another context" }
        check(handle in handles) { "an argument is closed" }
        return handle.pointer
    }

    /** Null is an optional array that is left out. */
    internal fun view(array: DeviceArray<*>?): CArray =
        if (array == null) CArray() else CArray(abi.myelin_buffer_data(pointerOf(array)), size(array.size))
}

/** Memory on a context's device. Closing waits for the context's work, and twice does no harm. */
public sealed class Handle(
    internal val context: Context,
    internal val pointer: Pointer,
    private val destroy: (Pointer) -> Unit,
) : AutoCloseable {
    final override fun close(): Unit = context.release(this) { destroy(pointer) }
}
