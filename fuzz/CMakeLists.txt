include(${CMAKE_CURRENT_SOURCE_DIR}/Fuzzing.cmake)

set(formats INSTRUMENT myelin_formats myelin_files SOURCES files.cpp)
foreach(format IN ITEMS bitnet_config gguf goz1 npy safetensors)
  myelin_fuzzer(${format} RUNS 30000 ${formats})
endforeach()
myelin_fuzzer(vectors RUNS 10000 ${formats})
myelin_fuzzer(mem RUNS 10000 ${formats})
myelin_fuzzer(ticks RUNS 5000 ${formats})
myelin_fuzzer(nir RUNS 10000 LABELS spiking ${formats} INSTRUMENT myelin_network_objects LINK myelin)
myelin_fuzzer(dimacs RUNS 10000 LABELS sat INSTRUMENT myelin_dimacs myelin_formats:lines myelin_files
  LINK myelin_static_z myelin_static_lzma)
myelin_fuzzer(index_file RUNS 10000 INSTRUMENT myelin_files)

# All of the library but its modules. Tracing comparisons would slow its arithmetic many times.
set(library myelin_oracle myelin_runtime_objects myelin_ops myelin_backends_objects myelin_files)
set_property(TARGET myelin_oracle myelin_backends_objects PROPERTY MYELIN_FUZZ_FLAGS
  -fno-sanitize-coverage=trace-cmp)
set(checked INSTRUMENT ${library} "myelin_verify:cases/|choices" LINK myelin_verify myelin_spec)

myelin_fuzzer(op ${checked})
file(GLOB api_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} api/*.cpp)
myelin_fuzzer(api RUNS 500 LABELS ${MYELIN_FAMILIES} ${checked} SOURCES ${api_sources})
myelin_fuzzer(replay RUNS 5000 ${checked} INSTRUMENT "myelin_verify:replay|values")
myelin_fuzzer(wgsl RUNS 20000 INSTRUMENT "myelin_ops:declarations|interface|tokens" LINK myelin)
myelin_fuzzer(diagnostic RUNS 10000 INSTRUMENT myelin_runtime_objects:sanitize)
myelin_fuzzer(fat_binary RUNS 20000 INSTRUMENT myelin_sim:fat_binary)
myelin_fuzzer(ptx RUNS 20000 INSTRUMENT "myelin_sim:ptx/|decode|module|slots|symbols|mnemonic"
  LINK myelin_sim)
myelin_fuzzer(sim_log RUNS 5000 INSTRUMENT myelin_cli_commands:sim_log)
myelin_fuzzer(tensor RUNS 5000 INSTRUMENT myelin_cli_commands:tensor
  LINK myelin_verify myelin_formats myelin_files myelin_oracle)
myelin_fuzzer(manifest RUNS 5000 INSTRUMENT "myelin_budget:manifest|verdict" LINK myelin_budget)
myelin_fuzzer(ptxas_log RUNS 10000 INSTRUMENT myelin_budget:ptxas_log)
myelin_fuzzer(redact RUNS 5000 INSTRUMENT myelin_budget:redact)
myelin_fuzzer(junit RUNS 5000 INSTRUMENT "myelin_gate:suite|text"
  LINK myelin_gate myelin_budget myelin_formats myelin_files)
foreach(listing IN ITEMS depfile diff)
  myelin_fuzzer(${listing} RUNS 10000 INSTRUMENT "myelin_gate:listings|text" LINK myelin_files)
endforeach()
myelin_fuzzer(reach_record RUNS 10000 INSTRUMENT myelin_mutation:record)
myelin_fuzzer(waivers RUNS 10000 INSTRUMENT "myelin_mutation:waivers|text"
  LINK myelin_formats myelin_files)
myelin_fuzzer(resume RUNS 10000 INSTRUMENT "myelin_mutation:journal|text"
  LINK myelin_formats myelin_files)

myelin_gather_fuzzers()

add_executable(myelin_list_ops list_ops.cpp)
target_link_libraries(myelin_list_ops PRIVATE myelin_verify)
set_target_properties(myelin_list_ops PROPERTIES
  OUTPUT_NAME list_ops RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(myelin_fuzzers myelin_list_ops)
myelin_fuzz_each_op(myelin_list_ops 100)

if(MYELIN_FUZZ_MISSING)
  myelin_fuzz_command(command campaign 0)
else()
  set(command env MYELIN_BUILD=${PROJECT_BINARY_DIR} ${MYELIN_TEST_PYTHON} -B -m pytest -q -rs
      -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/fuzz/test_campaign.py)
endif()
myelin_test(fuzz.campaign LABELS fuzz COMMAND ${command})
