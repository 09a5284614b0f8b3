# libFuzzer harnesses under ASan and UBSan. They are built by Clang whatever compiles the rest, so
# the steps are custom commands.

set(MYELIN_FUZZ_FLAGS -std=c++20 -O1 -gline-tables-only -ffp-contract=off -D_GLIBCXX_ASSERTIONS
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

if(MYELIN_PRECOMPILE)
  set(MYELIN_FUZZ_PCH ${CMAKE_CURRENT_BINARY_DIR}/standard_headers.pch)
  set(MYELIN_FUZZ_PCH_FLAGS -include-pch ${MYELIN_FUZZ_PCH})
  # With no time stamps in it, ccache knows it again.
  add_custom_command(OUTPUT ${MYELIN_FUZZ_PCH} DEPFILE ${MYELIN_FUZZ_PCH}.d
    COMMAND ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS} -fpch-instantiate-templates
            -Xclang -fno-pch-timestamp -MD -MF ${MYELIN_FUZZ_PCH}.d
            -c ${MYELIN_STANDARD_HEADERS} -o ${MYELIN_FUZZ_PCH}
    DEPENDS ${MYELIN_STANDARD_HEADERS} COMMENT "Precompiling headers for fuzzing" VERBATIM)
endif()

# Appends an instrumented object for each source. A source is compiled once, with the include
# folders and definitions of `target`, and with the flags in the property MYELIN_FUZZ_FLAGS of that.
function(myelin_fuzz_compile objects_variable target)
  set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  get_target_property(folder ${target} SOURCE_DIR)
  get_property(flags TARGET ${target} PROPERTY MYELIN_FUZZ_FLAGS)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
    string(MAKE_C_IDENTIFIER ${name} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    list(APPEND ${objects_variable} ${object})
    get_property(has_rule SOURCE ${object} PROPERTY GENERATED)
    if(NOT has_rule)
      add_custom_command(OUTPUT ${object} DEPENDS ${source} ${MYELIN_FUZZ_PCH} DEPFILE ${object}.d
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS} ${flags}
                "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
                "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
                ${MYELIN_FUZZ_PCH_FLAGS} -MD -MF ${object}.d -c ${source} -o ${object}
        COMMENT "Building ${name} for fuzzing" COMMAND_EXPAND_LISTS VERBATIM)
    endif()
  endforeach()
  set(${objects_variable} ${${objects_variable}} PARENT_SCOPE)
endfunction()

# Sets `variable` to the command of the test fuzz.NAME.
function(myelin_fuzz_command variable name runs)
  if(MYELIN_FUZZ_MISSING)
    set(${variable} sh -c "echo \"SKIPPED: $0\" && exit ${MYELIN_SKIP_CODE}" ${MYELIN_FUZZ_MISSING}
        PARENT_SCOPE)
  else()
    # What the code compares includes addresses and paths, which would make each run another.
    # The entropic schedule is a sixth of so short a run, and has no time to pay.
    set(${variable} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run-fuzzer ${PROJECT_BINARY_DIR} ${name}
        -seed=1 -use_cmp=0 -use_memmem=0 -entropic=0 -runs=${runs} PARENT_SCOPE)
  endif()
endfunction()

# myelin_fuzzer(NAME [RUNS count] INSTRUMENT target[:regex]... [LINK library...]
#               [SOURCES file...] [LABELS label...])
#
# Builds the program fuzz_NAME from NAME.cpp and SOURCES, and from the sources of each INSTRUMENT
# target whose paths match its regex. What they need beyond that comes uninstrumented from the LINK
# libraries. With RUNS, the test fuzz.NAME runs it on that many inputs.
function(myelin_fuzzer name)
  cmake_parse_arguments(arg "" "RUNS" "INSTRUMENT;LINK;SOURCES;LABELS" ${ARGN})
  if(arg_RUNS)
    myelin_fuzz_command(command ${name} ${arg_RUNS})
    myelin_test(fuzz.${name} LABELS fuzz ${arg_LABELS} COMMAND ${command})
    set_property(DIRECTORY APPEND PROPERTY MYELIN_FUZZ_NAMES ${name})
  endif()

  # Never built: it carries the include folders, and lists the harness in compile_commands.json.
  set(harness myelin_${name}_harness)
  set(own ${name}.cpp harness.cpp ${arg_SOURCES})
  get_property(listed DIRECTORY PROPERTY MYELIN_FUZZ_SOURCES)
  set_property(DIRECTORY APPEND PROPERTY MYELIN_FUZZ_SOURCES ${own})
  set(unlisted ${own})
  list(REMOVE_ITEM unlisted "" ${listed})
  add_library(${harness} OBJECT EXCLUDE_FROM_ALL ${unlisted})

  set(objects)
  foreach(part IN LISTS arg_INSTRUMENT)
    string(REGEX MATCH "^([^:]+):?(.*)" matched "${part}")
    set(target ${CMAKE_MATCH_1})
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "(${CMAKE_MATCH_2}.*)\\.cpp$")
    if(NOT sources)
      message(FATAL_ERROR "The fuzzer ${name} instruments ${part}, which matches no source")
    endif()
    myelin_fuzz_compile(objects ${target} ${sources})
    target_include_directories(${harness} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  endforeach()
  myelin_fuzz_compile(objects ${harness} ${own})
  if(MYELIN_FUZZ_MISSING)
    return()
  endif()

  list(TRANSFORM arg_LINK REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraries)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${name})
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} ${arg_LINK}
    COMMAND ${MYELIN_FUZZ_COMPILER} ${MYELIN_FUZZ_FLAGS} ${objects} ${libraries}
            "-Wl,-rpath,$ORIGIN/../lib" -o ${program}
    COMMENT "Linking fuzz_${name}" VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY MYELIN_FUZZ_PROGRAMS ${program})
endfunction()

# Has CTest add fuzz.op.OP for each op that `lister` prints, each time that it starts.
function(myelin_fuzz_each_op lister runs)
  myelin_fuzz_command(command op.OP ${runs})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/op_tests.cmake)
  file(GENERATE OUTPUT ${script} CONTENT "set(lister [[$<TARGET_FILE:${lister}>]])
set(command [[${command}]])
set(skip_code ${MYELIN_SKIP_CODE})
include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/OpTests.cmake]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

# Adds the target myelin_fuzzers, and the list of names that the campaign reads.
function(myelin_gather_fuzzers)
  get_property(programs DIRECTORY PROPERTY MYELIN_FUZZ_PROGRAMS)
  get_property(names DIRECTORY PROPERTY MYELIN_FUZZ_NAMES)
  list(JOIN names "\n" lines)
  file(GENERATE OUTPUT fuzzers.txt CONTENT "${lines}\n")
  add_custom_target(myelin_fuzzers ALL DEPENDS ${programs})
  # A fuzzer holds its own copy of the library, which looks for its backends beside itself.
  add_dependencies(myelin_fuzzers myelin)
  file(CREATE_LINK ../lib/myelin ${CMAKE_CURRENT_BINARY_DIR}/myelin SYMBOLIC)
endfunction()
