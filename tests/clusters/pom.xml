<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dispatchery</groupId>
    <artifactId>dispatchery-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>dispatchery-cluster-tests</artifactId>
  <description>Tests against real cluster managers. The build compiles them, and .ci/clusters runs them.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-backend-slurm</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-backend-kubernetes</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-backend-yarn</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
