<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bpfjfr</groupId>
    <artifactId>bpfjfr-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>jmc-plugin</artifactId>
  <description>The plugin for JDK Mission Control: its rules, parser extension and pages</description>

  <dependencies>
    <dependency>
      <groupId>dev.bpfjfr</groupId>
      <artifactId>analysis</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmc</groupId>
      <artifactId>flightrecorder</artifactId>
      <version>${jmc.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmc</groupId>
      <artifactId>flightrecorder.rules</artifactId>
      <version>${jmc.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>generate-pages</id>
            <phase>process-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <java classname="dev.bpfjfr.jmc.pages.Fragment" classpathref="maven.compile.classpath" fork="true"
                      failonerror="true">
                  <arg value="${project.build.outputDirectory}/fragment.xml"/>
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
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
              <outputFile>${project.build.directory}/bpfjfr-jmc.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>dev.bpfjfr:analysis</include>
                  <include>dev.bpfjfr:protocol</include>
                  <include>com.google.code.gson:gson</include>
                </includes>
              </artifactSet>
              <relocations>
                <!-- A fragment shares its host's class loader with every other fragment. -->
                <relocation>
                  <pattern>com.google.gson</pattern>
                  <shadedPattern>dev.bpfjfr.jmc.gson</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>dev.bpfjfr:*</artifact>
                  <excludes>
                    <exclude>dev/bpfjfr/jmc/pages/**</exclude>
                    <exclude>dev/bpfjfr/analysis/export/**</exclude>
                    <exclude>dev/bpfjfr/analysis/page/**</exclude>
                    <exclude>dev/bpfjfr/analysis/profile/**</exclude>
                    <exclude>dev/bpfjfr/analysis/report/**</exclude>
                    <exclude>dev/bpfjfr/protocol/wire/**</exclude>
                    <exclude>report/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>com.google.code.gson:gson</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${root}/LICENSE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/NOTICE</resource>
                  <file>${root}/NOTICE</file>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <!-- JMC finds parser extensions only in its parser's own class loader, hence a fragment. -->
                  <manifestEntries>
                    <Bundle-ManifestVersion>2</Bundle-ManifestVersion>
                    <Bundle-Name>bpfjfr</Bundle-Name>
                    <Bundle-SymbolicName>dev.bpfjfr.jmc;singleton:=true</Bundle-SymbolicName>
                    <Bundle-Version>0.1.0</Bundle-Version>
                    <Bundle-RequiredExecutionEnvironment>JavaSE-17</Bundle-RequiredExecutionEnvironment>
                    <Fragment-Host>org.openjdk.jmc.flightrecorder;bundle-version="9.1.0"</Fragment-Host>
                    <Import-Package>org.openjdk.jmc.flightrecorder.rules,org.openjdk.jmc.flightrecorder.rules.util</Import-Package>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
