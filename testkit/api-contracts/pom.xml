<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dispatchery</groupId>
    <artifactId>dispatchery-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>dispatchery-testkit-api-contracts</artifactId>
  <description>The contract suites that need only the api. Plugin authors get them with dispatchery-testkit.</description>

  <dependencies>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <!-- Failures quote the rules from these interfaces' Javadoc. -->
        <directory>../../api/src/main/java</directory>
        <targetPath>rules</targetPath>
        <includes>
          <include>**/BlockStore.java</include>
          <include>**/ExecutorBackend.java</include>
          <include>**/SchedulerBackend.java</include>
          <include>**/Serializer.java</include>
          <include>**/Task.java</include>
          <include>**/Transport.java</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
