myelin_test_program(sat_test SOURCES calls_test.cpp certify_test.cpp spec_test.cpp
  LIBRARIES myelin myelin_apps myelin_dimacs myelin_oracle myelin_runtime myelin_spec)
myelin_test(sat.calls LABELS sat EACH_BACKEND COMMAND sat_test -\# [\#calls_test]
  SIM_COMMAND sat_test -\# [\#calls_test]~[large])
myelin_test(spec.sat LABELS spec sat COMMAND sat_test -\# [\#spec_test])
if(TARGET myelin_decide)
  add_dependencies(sat_test myelin_decide)
  myelin_test(sat.certify LABELS sat COMMAND sat_test -\# [\#certify_test])
else()
  myelin_skipped_test(sat.certify "Z3 was not found (Debian: libz3-dev)" LABELS sat)
endif()
