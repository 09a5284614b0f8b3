// Uses the library as an app would, on the backends that the arguments name.
import java.io.File
import kotlin.concurrent.thread
import kotlin.math.cos
import kotlin.math.exp
import kotlin.math.sin
import kotlin.test.assertContains
import kotlin.test.assertContentEquals
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertNotNull
import myelin.*

private fun Context.of(vararg values: Number) = upload(FloatArray(values.size) { values[it].toFloat() })

private fun Floats.shouldBe(vararg expected: Number, within: Float = 0f) {
    val actual = read()
    assertEquals(expected.size, actual.size)
    expected.forEachIndexed { i, value -> assertEquals(value.toFloat(), actual[i], within, "element $i") }
}

private fun Context.ternary() {
    val shape = TernaryShape(rows = 2, columns = 3)
    val words = ints(shape.words)
    val scales = floats(shape.scales)
    ternaryQuantize(of(2, 0, -2, 0.1, 3, 3), shape, words, scales)
    scales.shouldBe(2, 3)
    val trits = bytes(6).also { unpackTernary(words, 2, 3, it) }
    assertContentEquals(byteArrayOf(1, 0, -1, 0, 1, 1), trits.read())
    assertContentEquals(intArrayOf(0b100001, 0b010100), ints(2).also { packTernary(trits, 2, 3, it) }.read())

    val weights = ternaryWeights(shape, words, scales)
    words.close()
    floats(2).also { ternaryGemv(weights, of(1, 2, 4), it) }.shouldBe(-6, 18)
    floats(4).also { ternaryGemm(weights, of(1, 0, 2, 1, 4, 0), 2, it) }.shouldBe(-6, 0, 18, 3)
    floats(2).also { ternaryGemm(weights, upload(byteArrayOf(1, 2, 4)), of(0.5), 1, it) }.shouldBe(-3, 9)
    val skipping = floats(2).also { ternaryGemv(weights, of(1, Float.NaN, 4), it, TernaryMode.CHAIN_SKIP_ZEROS) }
    assertEquals(-6f, skipping.read()[0])
}

private fun Context.similarity() {
    val keys = floatArrayOf(1f, 0f, 0f, 1f, 4f, 3f)
    val query = of(3, 4)
    val shape = CosineShape(queries = 1, keys = 3, dim = 2)
    floats(3).also { cosineBatched(query, upload(keys), shape, it) }.shouldBe(0.6, 0.8, 0.96)

    fun finds(search: (Ints, Floats) -> Unit) {
        val indices = ints(2)
        floats(2).also { search(indices, it) }.shouldBe(0.96, 0.8)
        assertContentEquals(intArrayOf(2, 1), indices.read())
    }
    finds { indices, scores -> cosineTopK(query, upload(keys), shape, 2, indices, scores) }
    val file = File.createTempFile("keys", ".index").apply { deleteOnExit() }
    cosineIndex(keys, dim = 2).use { it.save(file) }
    val index = loadCosineIndex(file)
    assertEquals(3 to 2, index.count to index.dim)
    finds { indices, scores -> cosineTopK(index, query, 1, 2, indices, scores) }
}

private fun Context.layers() {
    val b = of(1, 2, 3, 4, 5, 6)
    floats(3).also { matmul(of(1, 10), b, 1, 2, 3, it) }.shouldBe(41, 52, 63)
    floats(3).also { matmul(of(1, 10), b, 1, 2, 3, it, MatmulLayout.N_BY_K) }.shouldBe(21, 43, 65)
    floats(2).also { rmsNorm(of(3, -3), of(1, 2), 1, 2, 7f, it) }.shouldBe(0.75, -1.5)
    floats(2).also { softmax(of(-5, -5), 1, 2, it) }.shouldBe(0.5, 0.5)
    floats(1).also { silu(of(1), it) }.shouldBe(1 / (1 + exp(-1.0)), within = 1e-6f)
    floats(1).also { add(of(2), of(3), it) }.shouldBe(5)
    floats(1).also { mul(of(2), of(3), it) }.shouldBe(6)

    val frequencies = upload(ropeFrequencies(2, 100f))
    val turned = floats(4)
    rope(of(1, 0, 1, 0), upload(intArrayOf(3)), frequencies, 1, 1, 4, turned, RopePairing.INTERLEAVED)
    turned.shouldBe(cos(3.0), sin(3.0), cos(0.3), sin(0.3), within = 1e-6f)
}

private fun Context.cache() {
    val shape = KvShape(sequences = 1, capacity = 3, kvHeads = 1, headSize = 2)
    val (keys, values) = List(2) { shorts(6) }
    val lengths = upload(intArrayOf(2))
    kvCacheWrite(of(1, 1, 1, 1), of(2, 4, 6, 8), lengths, shape, 2, keys, values)
    floats(2).also { kvCacheRead(keys, values, lengths, shape, 1, floats(2), it) }.shouldBe(6, 8)
    floats(4).also { attention(of(1, 2, 3, 4), keys, values, lengths, shape, 1, 2, it) }.shouldBe(4, 6, 4, 6)
}

private fun Context.misuse() {
    val short = assertFailsWith<MyelinException> { silu(of(1, 2), floats(1)) }
    assertEquals(MyelinException.Kind.INVALID_INPUT to "invalid_input", short.kind to short.reason)
    assertContains(short.message.orEmpty(), "silu")
    assertFailsWith<IllegalArgumentException> { floats(-1) }
    assertFailsWith<IllegalArgumentException> { floats(1).write(FloatArray(2)) }
    assertFailsWith<IllegalArgumentException> { cosineIndex(FloatArray(3), dim = 2) }
    of().shouldBe()

    val closed = of(1).apply { close() }.apply { close() }
    assertFailsWith<IllegalStateException> { closed.read() }
    val other = Context(Backend.CPU)
    val foreign = other.of(1)
    assertFailsWith<IllegalArgumentException> { silu(foreign, floats(1)) }
    other.close()
    assertFailsWith<IllegalStateException> { foreign.read() }
    assertFailsWith<IllegalStateException> { other.floats(1) }
    foreign.close()
}

private fun Context.threads() {
    val total = of(0)
    List(4) { thread { repeat(25) { of(1).use { add(total, it, total) } } } }.forEach { it.join() }
    total.shouldBe(100)
}

/** docs/bindings.md quotes this. */
private fun search(keys: FloatArray, query: FloatArray) {
    Context().use { context ->
        val index = context.cosineIndex(keys, dim = 384)
        val indices = context.ints(10)
        context.cosineTopK(index, context.upload(query), 1, 10, indices, context.floats(10))
        println(indices.read().toList())
        assertEquals(1, indices.read()[0])
    }
}

fun main(backends: Array<String>) {
    require(backends.isNotEmpty()) { "name the backends to test" }
    search(FloatArray(2 * 384) { if (it < 384) -1f else 1f }, FloatArray(384) { 1f })
    val missing = assertFailsWith<MyelinException> { Context(device = 1000, requireGpu = true) }
    assertEquals(MyelinException.Kind.UNAVAILABLE, missing.kind)
    Context(device = 1000).use { assertEquals(assertNotNull(missing.reason), it.fallbackReason) }

    for (backend in backends.map { Backend.valueOf(it.uppercase()) }) {
        val tests = listOf(
            Context::ternary, Context::similarity, Context::layers, Context::cache, Context::misuse, Context::threads,
        )
        for (test in tests) {
            Context(backend).use {
                assertEquals(backend, it.backend)
                test(it)
                println("${test.name} passed on ${it.deviceName}")
            }
        }
    }
}
