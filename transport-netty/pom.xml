<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.dispatchery</groupId>
    <artifactId>dispatchery-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dispatchery-transport-netty</artifactId>
  <description>TCP and TLS on Netty's event loops.</description>

  <dependencies>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-testkit-api-contracts</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!--
    The jar holds its own copy of Netty, which cannot clash with the host's. That copy logs through the JDK alone:
    merely looking for SLF4J or Log4j makes them print a notice in a host that has not set them up.
    Shading drops module-info.class, so the manifest names the module.
  -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or else a second build would shade the shaded jar. -->
          <forceCreation>true</forceCreation>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>io.dispatchery.transport.netty</Automatic-Module-Name>
            </manifestEntries>
          </archive>
          <excludes>
            <exclude>module-info.class</exclude>
          </excludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>io.netty:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <includes>
                    <include>io/netty/**</include>
                    <!-- So that scanners can tell which Netty this is. -->
                    <include>META-INF/maven/**/pom.properties</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>dispatchery.relocated.io.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.slf4j</pattern>
                  <shadedPattern>dispatchery.absent.slf4j</shadedPattern>
                </relocation>
                <relocation>
                  <!-- Looking for the flight recorder slows every start, and Netty does without it. -->
                  <pattern>jdk.jfr</pattern>
                  <shadedPattern>dispatchery.absent.jfr</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.log</pattern>
                  <shadedPattern>dispatchery.absent.log</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
