<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <!-- Empty, so that Tomcat does not scan the jars for more. -->
  <absolute-ordering/>
  <servlet>
    <servlet-name>endpoints</servlet-name>
    <servlet-class>dev.bpfjfr.services.plain.JakartaServlet</servlet-class>
    <async-supported>true</async-supported>
  </servlet>
  <servlet-mapping>
    <servlet-name>endpoints</servlet-name>
    <url-pattern>/*</url-pattern>
  </servlet-mapping>
</web-app>
