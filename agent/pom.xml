<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bpfjfr</groupId>
    <artifactId>bpfjfr-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>agent</artifactId>
  <description>The agent and the command line</description>

  <dependencies>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>native-bridge</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>jfr-events</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.17</version>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>samples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-loader</artifactId>
      <version>3.5.16</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>jmc-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- The report page's pictures. The build takes one file from it, which holds all its modules. -->
      <groupId>org.webjars.npm</groupId>
      <artifactId>d3</artifactId>
      <version>7.9.0</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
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
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/merged.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <relocations>
                <!-- No library may initialise the application's LogManager. -->
                <relocation>
                  <pattern>java.util.logging</pattern>
                  <shadedPattern>dev.bpfjfr.agent.nolog</shadedPattern>
                </relocation>
                <!-- Nor share settings with the application's JNA. -->
                <relocation>
                  <pattern>^(jna\.[a-z_.]+|jnidispatch\.path)$</pattern>
                  <shadedPattern>bpfjfr.$1</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
                <!-- Every class loader and module can see java.lang, and so what method= makes their code call. -->
                <relocation>
                  <pattern>dev.bpfjfr.agent.methods.Bpfjfr</pattern>
                  <shadedPattern>java.lang.Bpfjfr</shadedPattern>
                </relocation>
                <!-- Probes know the agent's threads by this prefix. -->
                <relocation>
                  <pattern>^JNA Cleaner$</pattern>
                  <shadedPattern>bpfjfr-jna</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                    <exclude>module-info.class</exclude>
                    <exclude>*.txt</exclude>
                    <exclude>fragment.xml</exclude>
                    <exclude>org/openjdk/jmc/flightrecorder/rules/report/**</exclude>
                    <!-- lz4-java has a pure Java implementation too. -->
                    <exclude>net/jpountz/util/**/liblz4-java.*</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>net.java.dev.jna:jna</artifact>
                  <includes>
                    <include>**/*.class</include>
                    <include>com/sun/jna/linux-x86-64/*</include>
                    <include>com/sun/jna/linux-aarch64/*</include>
                  </includes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-bpf</id>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${root}/scripts/compile-bpf" failonerror="true">
                  <arg value="src/main/bpf"/>
                  <arg value="target/classes/bpf"/>
                </exec>
                <copy file="${root}/include/bpfjfr.h" todir="target/classes/bpf"/>
                <exec executable="${root}/scripts/bundle-libbpf" failonerror="true">
                  <arg value="target/classes/native"/>
                </exec>
                <unzip src="${org.webjars.npm:d3:jar}" dest="target/classes/report">
                  <patternset includes="**/d3.min.js,**/LICENSE"/>
                  <flattenmapper/>
                </unzip>
              </target>
            </configuration>
          </execution>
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
                  <arg line="-O2 -Wall -Werror src/test/c/seccomp.c -o target/test-bpf/seccomp"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror src/test/c/deaf.c -o target/test-bpf/deaf"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O1 -Wall -Werror -shared -fPIC src/test/c/workload.c -o target/test-bpf/libworkload.so"/>
                </exec>
                <exec executable="clang" failonerror="true">
                  <arg line="-O2 -Wall -Werror -target bpfel -D__NR_CPUS__=2 -c src/test/c/perf_style.c"/>
                  <arg line="-o target/test-bpf/perf_style.o"/>
                </exec>
              </target>
            </configuration>
          </execution>
          <execution>
            <!-- The JVM puts an agent's jar on the class path, so all but the entry point moves out of sight. -->
            <id>assemble</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- A JVM that cannot load an agent's entry class aborts, so an old one must be able to. -->
                <mkdir dir="target/launcher"/>
                <exec executable="${java.home}/bin/javac" failonerror="true">
                  <arg line="--release 8 -Xlint:-options -proc:none -d target/launcher -cp"/>
                  <arg pathref="maven.compile.classpath"/>
                  <arg value="src/main/java/dev/bpfjfr/boot/Launcher.java"/>
                </exec>
                <delete file="target/bpfjfr.jar" quiet="true"/>
                <delete file="target/libraries.jar" quiet="true"/>
                <!-- See InnerJar.java. -->
                <property name="inner" value="net/bytebuddy/**,net/jpountz/**,org/openjdk/**,org/owasp/**,picocli/**"/>
                <zip destfile="target/libraries.jar" filesonly="true">
                  <zipfileset src="target/merged.jar" includes="${inner}"/>
                </zip>
                <jar destfile="target/bpfjfr.jar" filesonly="true">
                  <fileset dir="target/launcher"/>
                  <zipfileset src="target/merged.jar" includes="dev/bpfjfr/boot/**" excludes="**/Launcher*"/>
                  <zipfileset src="target/merged.jar" excludes="dev/bpfjfr/boot/**,META-INF/**,${inner}"
                              prefix="META-INF/bpfjfr"/>
                  <zipfileset dir="${root}" includes="LICENSE,NOTICE" prefix="META-INF"/>
                  <manifest>
                    <attribute name="Premain-Class" value="dev.bpfjfr.boot.Launcher"/>
                    <attribute name="Agent-Class" value="dev.bpfjfr.boot.Launcher"/>
                    <attribute name="Launcher-Agent-Class" value="dev.bpfjfr.boot.Launcher"/>
                    <attribute name="Main-Class" value="dev.bpfjfr.boot.Launcher"/>
                    <attribute name="Can-Redefine-Classes" value="true"/>
                    <attribute name="Can-Retransform-Classes" value="true"/>
                    <attribute name="Implementation-Version" value="${project.version}"/>
                  </manifest>
                </jar>
                <zip destfile="target/bpfjfr.jar" update="true" compress="false" keepcompression="true" filesonly="true">
                  <zipfileset file="target/libraries.jar" prefix="META-INF/bpfjfr"/>
                </zip>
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
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
