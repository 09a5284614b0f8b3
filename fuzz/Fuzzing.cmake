# libFuzzer harnesses under ASan and UBSan. They are built by Clang whatever compiles the rest, so
# the steps are custom commands.

set(MYELIN_FUZZ_FLAGS -std=c++20 -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

# Sets MYELIN_FUZZ_MISSING to the reason why no fuzzer can be built, or to nothing.
function(myelin_probe_fuzzing)
  set(MYELIN_FUZZ_MISSING "" PARENT_SCOPE)
  find_program(MYELIN_FUZZ_COMPILER clang++ DOC "The Clang that builds the fuzzers")
  if(NOT MYELIN_FUZZ_COMPILER)
    set(MYELIN_FUZZ_MISSING "clang++ was not found (Debian: clang, libclang-rt-dev)" PARENT_SCOPE)
    return()
  endif()
  if(MYELIN_FUZZ_PROBED STREQUAL MYELIN_FUZZ_COMPILER)
    return()
  endif()
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
  file(WRITE ${probe}.cpp "#include <span>\n"
       "extern \"C\" int LLVMFuzzerTestOneInput(const char*, std::size_t) { return 0; }\n")
  execute_process(COMMAND ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS} ${probe}.cpp -o ${probe}
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(MYELIN_FUZZ_MISSING
        "${MYELIN_FUZZ_COMPILER} cannot link libFuzzer (Debian: libclang-rt-dev)" PARENT_SCOPE)
  else()
    set(MYELIN_FUZZ_PROBED ${MYELIN_FUZZ_COMPILER} CACHE INTERNAL "")
  endif()
endfunction()
myelin_probe_fuzzing()

# Compiles the sources with the include folders and definitions of `layer`, and lists the objects.
function(myelin_fuzz_compile objects_variable layer)
  set(includes $<TARGET_PROPERTY:${layer},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${layer},COMPILE_DEFINITIONS>)
  set(objects)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    string(MAKE_C_IDENTIFIER ${name} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS}
              "-I$<JOIN:${includes},;-I>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              -MD -MF ${object}.d -c ${source} -o ${object}
      COMMENT "Building ${name} for fuzzing" COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(${objects_variable} ${objects} PARENT_SCOPE)
endfunction()

# myelin_fuzzers(LAYER target SHARED file... HARNESSES name... RUNS count)
#
# For each name, builds NAME.cpp with the layer's sources and the SHARED ones, which are compiled
# once, and adds the test fuzz.NAME, which starts from corpus/NAME. The target is LAYER_fuzzers.
function(myelin_fuzzers)
  cmake_parse_arguments(arg "" "LAYER;RUNS" "SHARED;HARNESSES" ${ARGN})
  if(MYELIN_FUZZ_MISSING)
    foreach(name IN LISTS arg_HARNESSES)
      myelin_test(fuzz.${name} LABELS fuzz
        COMMAND sh -c "echo \"SKIPPED: $0\" && exit ${MYELIN_SKIP_CODE}" ${MYELIN_FUZZ_MISSING})
    endforeach()
    return()
  endif()

  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  get_target_property(sources ${arg_LAYER} SOURCES)
  get_target_property(folder ${arg_LAYER} SOURCE_DIR)
  list(TRANSFORM sources PREPEND ${folder}/)
  list(TRANSFORM arg_SHARED PREPEND ${here}/)
  myelin_fuzz_compile(shared ${arg_LAYER} ${sources} ${arg_SHARED})

  set(programs)
  foreach(name IN LISTS arg_HARNESSES)
    myelin_fuzz_compile(harness ${arg_LAYER} ${here}/${name}.cpp)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${name})
    add_custom_command(OUTPUT ${program} DEPENDS ${harness} ${shared}
      COMMAND ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS} ${harness} ${shared} -o ${program}
      COMMENT "Linking fuzz_${name}" VERBATIM)
    list(APPEND programs ${program})
    myelin_test(fuzz.${name} LABELS fuzz COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run-fuzzer
      ${program} ${here}/corpus/${name} -seed=1 -runs=${arg_RUNS})
  endforeach()
  add_custom_target(${arg_LAYER}_fuzzers ALL DEPENDS ${programs})

  # Never built: it lists the harnesses in compile_commands.json, for editors and clang-tidy.
  list(TRANSFORM arg_HARNESSES APPEND .cpp)
  add_library(${arg_LAYER}_harnesses OBJECT EXCLUDE_FROM_ALL ${arg_SHARED} ${arg_HARNESSES})
  target_link_libraries(${arg_LAYER}_harnesses PRIVATE ${arg_LAYER})
endfunction()
