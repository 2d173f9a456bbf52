<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dispatchery</groupId>
    <artifactId>dispatchery-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dispatchery-benchmarks</artifactId>
  <description>The workloads, the scale runs and the soak. The peers are built by the script `run` alone.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-format-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-format-json</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-format-parquet</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.22.4</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <!-- The script `run` adds these jars to the class path of the command. -->
            <phase>compile</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>com.fasterxml.jackson.core,org.apache.parquet,io.airlift,org.xerial.snappy,org.locationtech.jts</includeGroupIds>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
