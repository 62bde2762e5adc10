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
  <description>Start-up, options, the traced JVM's side, the command line, and the jar</description>

  <dependencies>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>collector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>analysis</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>protocol</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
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
                <!-- Every class loader and module can see java.lang, and so what instrumented code calls. -->
                <relocation>
                  <pattern>dev.bpfjfr.agent.jvm.methods.Bpfjfr</pattern>
                  <shadedPattern>java.lang.Bpfjfr</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>dev.bpfjfr.agent.jvm.hooks.Bpfjfr</pattern>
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
            <id>bundle-libbpf</id>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${root}/scripts/bundle-libbpf" failonerror="true">
                  <arg value="target/classes/native"/>
                </exec>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>write-version</id>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${root}/scripts/describe-commit" outputproperty="commit" failonerror="true"/>
                <echo file="target/classes/dev/bpfjfr/agent/jvm/recording/version.properties"
                      message="version=${project.version}${line.separator}commit=${commit}${line.separator}"/>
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
                  <arg value="src/main/java/dev/bpfjfr/boot/InheritedOption.java"/>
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
                  <zipfileset src="target/merged.jar" includes="dev/bpfjfr/boot/**"
                              excludes="**/Launcher*,**/InheritedOption*"/>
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
