<?xml version="1.0" encoding="UTF-8"?>
<Server port="-1">
  <Listener className="dev.bpfjfr.services.plain.TomcatReady"/>
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="0" maxThreads="4"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
