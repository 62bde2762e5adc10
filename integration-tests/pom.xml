<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bpfjfr</groupId>
    <artifactId>bpfjfr-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>integration-tests</artifactId>
  <description>Forks JVMs with the packaged jar, on the host and in guests, and holds the modules' boundaries</description>

  <dependencies>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>agent</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>jmc-plugin</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>benchmarks</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>samples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>plain-servers</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>spring-service</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <!-- It only has to be built first: it runs in a JVM of its own. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmc</groupId>
      <artifactId>flightrecorder.rules.jdk</artifactId>
      <version>${jmc.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-loader</artifactId>
      <version>3.5.16</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.platform</groupId>
      <artifactId>org.eclipse.osgi</artifactId>
      <version>3.22.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.platform</groupId>
      <artifactId>org.eclipse.equinox.common</artifactId>
      <version>3.19.200</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.eclipse.platform</groupId>
      <artifactId>org.eclipse.equinox.registry</artifactId>
      <version>3.12.200</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-test-programs</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${root}/scripts/compile-bpf" failonerror="true">
                  <arg value="src/test/bpf"/>
                  <arg value="target/test-bpf"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/loader.c -lbpf -o target/test-bpf/loader"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/planter.c -lbpf -o target/test-bpf/planter"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/attacher.c -lbpf -o target/test-bpf/attacher"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/seccomp.c -o target/test-bpf/seccomp"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/deaf.c -o target/test-bpf/deaf"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O1 -Wall -Werror -shared -fPIC src/test/c/workload.c -o target/test-bpf/libworkload.so"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror -shared -fPIC src/test/c/linger.c -o target/test-bpf/liblinger.so"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror -shared -fPIC src/test/c/scarce.c -o target/test-bpf/libscarce.so"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror -target bpfel -D__NR_CPUS__=2 -c src/test/c/perf_style.c"/>
                  <arg line="-o target/test-bpf/perf_style.o"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.5.6</version>
        <executions>
          <execution>
            <!-- One at a time: they share the host's kernel. -->
            <id>host</id>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <excludedGroups>guest</excludedGroups>
            </configuration>
          </execution>
          <execution>
            <id>guests</id>
            <goals>
              <goal>integration-test</goal>
            </goals>
            <configuration>
              <groups>guest</groups>
              <forkCount>2</forkCount>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>quick</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <executions>
              <execution>
                <id>host</id>
                <configuration>
                  <groups>smoke</groups>
                </configuration>
              </execution>
              <execution>
                <id>guests</id>
                <phase>none</phase>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
