<?xml version="1.0" encoding="UTF-8"?>
<!-- A ResourceManager reads this from its class path each time that it becomes active. -->
<configuration>
  <property name="yarn.scheduler.capacity.maximum-am-resource-percent" value="1"/>
  <property name="yarn.scheduler.capacity.root.queues" value="default,single"/>
  <property name="yarn.scheduler.capacity.root.default.capacity" value="80"/>
  <property name="yarn.scheduler.capacity.root.single.capacity" value="20"/>
  <property name="yarn.scheduler.capacity.root.single.maximum-applications" value="1"/>
</configuration>
