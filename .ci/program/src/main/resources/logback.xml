<configuration>
  <appender name="memory" class="shop.MemoryAppender">
    <prefix>shop:</prefix>
  </appender>
  <logger name="shop" level="DEBUG">
    <appender-ref ref="memory" />
  </logger>
</configuration>
