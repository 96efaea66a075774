<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri.prisec</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>prisec-core</artifactId>
  <name>PRISEC core</name>
  <description>Suites, selection, envelopes, shared secrets and the transport-free client.</description>

  <properties>
    <android.check.skip>false</android.check.skip>
    <library.jars.skip>false</library.jars.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>device-profiles</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <!-- Only for UnicodeReader, which follows a byte-order mark and refuses bytes that are not text. -->
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
  </dependencies>

  <build>
    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
      </testResource>
      <testResource>
        <directory>../conformance/vectors</directory>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <!-- A smaller jar for apps, and a quicker first call. Stack traces keep their line numbers. -->
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <debuglevel>source,lines</debuglevel>
          <parameters>false</parameters>
          <createMissingPackageInfoClass>false</createMissingPackageInfoClass>
          <compilerArgument>-XDstringConcat=inline</compilerArgument>
        </configuration>
        <executions>
          <execution>
            <!-- The tests check SPECK against the same plain implementation that the benchmarks time. -->
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.build.testSourceDirectory}</root>
                <root>${project.basedir}/../prisec-bench/src/main/java</root>
              </compileSourceRoots>
              <testExcludes>
                <exclude>%regex[org.ubipri.prisec.bench.(?!ciphers.PlainSpeck).*java]</exclude>
              </testExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Android's build tools refuse the fast path. They skip META-INF/versions, where a JDK still finds it. -->
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>hide-fast-path-from-android</id>
            <!-- Before the check against Android's API, which would otherwise read an earlier build's copies. -->
            <phase>process-classes</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.outputDirectory}/META-INF/versions/17</outputDirectory>
              <resources>
                <resource>
                  <directory>${project.build.outputDirectory}</directory>
                  <includes>
                    <include>org/**/crypto/Jdk*.class</include>
                  </includes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>org/**/crypto/Jdk*.class</exclude>
          </excludes>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
            <manifestEntries>
              <Multi-Release>true</Multi-Release>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>portable</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>-Dprisec.portable=true</argLine>
              <groups>ciphers</groups>
              <reportNameSuffix>portable</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
