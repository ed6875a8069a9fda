<?xml version="1.0" encoding="UTF-8"?>
<!-- The property path has the compiled tests and their libraries. -->
<project default="test">
  <target name="test">
    <junit fork="${fork}" haltonfailure="yes">
      <classpath path="${path}"/>
      <test name="shop.Junit4Test"/>
    </junit>
  </target>
</project>
