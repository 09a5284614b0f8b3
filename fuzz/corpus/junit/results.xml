<testsuite name="s">
<testcase name="a&amp;b" status="fail"><failure message="Failed"/><system-out>1 &lt; 2
</system-out></testcase>
<testcase name="c" status="notrun"><skipped message="77"/><system-out>SKIPPED: no card
</system-out></testcase>
</testsuite>
