myelin_test_program(formats_tests
  SOURCES helpers.cpp data_test.cpp files_test.cpp gguf_test.cpp goz1_test.cpp npy_test.cpp
          safetensors_test.cpp
  LIBRARIES myelin_formats)
set_property(SOURCE safetensors_test.cpp PROPERTY COMPILE_DEFINITIONS
  MYELIN_FIXTURES="${PROJECT_SOURCE_DIR}/fixtures/formats")

myelin_test(formats.files LABELS formats COMMAND formats_tests "[files]")
myelin_test(formats.npy LABELS formats COMMAND formats_tests "[npy]")
myelin_test(formats.ternary LABELS formats ternary COMMAND formats_tests "[ternary]")
myelin_test(formats.data LABELS formats ternary COMMAND formats_tests "[data]")
