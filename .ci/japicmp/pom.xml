<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.dispatchery</groupId>
  <artifactId>compatibility</artifactId>
  <version>1</version>
  <description>Compares the jars that the properties `old` and `new` name. It is run by ../compatibility.</description>

  <dependencies>
    <!-- For the supertypes of the compared classes. -->
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>dispatchery-client</artifactId>
      <version>${dispatchery.version}</version>
    </dependency>
    <!-- For those that only the old jar has. -->
    <dependency>
      <groupId>io.dispatchery</groupId>
      <artifactId>old</artifactId>
      <version>1</version>
      <scope>system</scope>
      <systemPath>${old}</systemPath>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <version>0.27.0</version>
        <configuration>
          <oldVersion>
            <file>
              <path>${old}</path>
            </file>
          </oldVersion>
          <newVersion>
            <file>
              <path>${new}</path>
            </file>
          </newVersion>
          <parameter>
            <onlyModified>true</onlyModified>
            <!-- The packages that client's module does not, or did not, export to users. -->
            <excludes>
              <exclude>io.dispatchery.client.jar</exclude>
              <exclude>io.dispatchery.client.plan</exclude>
              <exclude>io.dispatchery.client.text</exclude>
            </excludes>
          </parameter>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
