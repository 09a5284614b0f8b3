find_package(rapidcheck REQUIRED)

myelin_layer(props INTERFACE)
myelin_family_files(families FAMILY/*.cpp)
myelin_test_program(props_test SOURCES property.cpp op_list.cpp testing_test.cpp ${families}
  LIBRARIES myelin_props myelin_verify rapidcheck)

myelin_test(props.testing LABELS props COMMAND props_test [testing])
myelin_test(props.ops LABELS props ${MYELIN_FAMILIES} EACH_BACKEND WEBGPU COMMAND props_test [ops])
foreach(family IN LISTS MYELIN_FAMILIES)
  myelin_test(props.${family} LABELS props ${family} EACH_BACKEND COMMAND props_test [${family}])
endforeach()
# The laws that need only ops of the webgpu backend.
foreach(family IN ITEMS ternary similarity spiking primitives transformer)
  myelin_test(props.${family}.webgpu LABELS props wgsl ${family}
    COMMAND props_test [${family}][portable])
  set_property(TEST props.${family}.webgpu PROPERTY ENVIRONMENT MYELIN_TEST_BACKEND=webgpu)
endforeach()
