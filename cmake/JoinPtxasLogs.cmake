# cmake -DOBJECTS=object;... -DOUTPUT=file -P JoinPtxasLogs.cmake
# Joins the reports that keep-ptxas-log.sh left, each under the name of its source.
set(joined "")
foreach(object IN LISTS OBJECTS)
  if(object MATCHES ".*\\.dir/(\\./)?(.*\\.cu)\\.o$")
    file(READ ${object}.ptxas report)
    string(APPEND joined "source: ${CMAKE_MATCH_2}\n${report}")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${joined}")
