<configuration>
  <!-- Executors get this file with the host's classes, and the property with the host's other ones. -->
  <appender name="tenants" class="ch.qos.logback.core.FileAppender">
    <file>${tenant.log:-target/tenants.log}</file>
    <prudent>true</prudent>
    <encoder><pattern>%X{request} %msg%n</pattern></encoder>
  </appender>
  <logger name="tenant" level="info"><appender-ref ref="tenants" /></logger>
</configuration>
