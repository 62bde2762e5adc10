<?xml version="1.0" encoding="UTF-8"?>
<!-- Pages are states of JMC's own page types, so the plugin needs none of its user interface to build or run. -->
<fragment>
  <extension point="org.openjdk.jmc.flightrecorder.rules.ruleProvider">
    <ruleProvider/>
  </extension>
  <extension point="org.openjdk.jmc.flightrecorder.ui.datapage">
    <pages weight="200">
      <page id="dev.bpfjfr.stalls" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
        <state name="Kernel Stalls" showFilter="false"
               description="Times when the kernel kept a thread of the JVM from running, by cause.">
          <pageFilter kind="OR">
            <filter kind="TYPE" type="kernel.RunQueueWait"/>
            <filter kind="TYPE" type="kernel.CpuThrottle"/>
            <filter kind="TYPE" type="kernel.PageFault"/>
            <filter kind="TYPE" type="kernel.Blocked"/>
            <filter kind="TYPE" type="kernel.MemoryReclaim"/>
          </pageFilter>
          <topic value="bpfjfr_stalls"/>
          <histogram groupBy="(eventType)">
            <table sortColumn="SUMduration:timespan">
              <column id="itemhistogram.key" width="320"/>
              <column id="itemhistogram.count" width="90"/>
              <column id="SUMduration:timespan" width="140" sortAscending="false"/>
              <column id="MAXduration:timespan" width="140"/>
            </table>
          </histogram>
          <listAndChart>
            <listSettings sortColumn="startTime:timestamp">
              <column id="startTime:timestamp"/>
              <column id="duration:timespan"/>
              <column id="(eventType):type"/>
              <column id="eventThread:thread"/>
            </listSettings>
            <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
          </listAndChart>
          <histogramSash weights="1,2"/>
        </state>
        <page id="dev.bpfjfr.stalls.threads" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="By Thread" showFilter="false"
                 description="The stalls of each thread.">
            <pageFilter kind="OR">
              <filter kind="TYPE" type="kernel.RunQueueWait"/>
              <filter kind="TYPE" type="kernel.CpuThrottle"/>
              <filter kind="TYPE" type="kernel.PageFault"/>
              <filter kind="TYPE" type="kernel.Blocked"/>
              <filter kind="TYPE" type="kernel.MemoryReclaim"/>
            </pageFilter>
            <histogram groupBy="eventThread">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="(eventType):type"/>
                <column id="virtualThread:text"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <!-- JMC calls this page Threads, whatever its state says. -->
        <page id="dev.bpfjfr.stalls.lanes" factory="org.openjdk.jmc.flightrecorder.ui.threads">
          <state>
            <threadLane name="Kernel Stalls" enabled="true">
              <filter kind="OR">
                <filter kind="TYPE" type="kernel.RunQueueWait"/>
                <filter kind="TYPE" type="kernel.CpuThrottle"/>
                <filter kind="TYPE" type="kernel.PageFault"/>
                <filter kind="TYPE" type="kernel.Blocked"/>
                <filter kind="TYPE" type="kernel.MemoryReclaim"/>
              </filter>
            </threadLane>
            <threadLane name="JVM Waits" enabled="true">
              <filter kind="OR">
                <filter kind="TYPE" type="jdk.JavaMonitorEnter"/>
                <filter kind="TYPE" type="jdk.JavaMonitorWait"/>
                <filter kind="TYPE" type="jdk.ThreadPark"/>
                <filter kind="TYPE" type="jdk.ThreadSleep"/>
              </filter>
            </threadLane>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.runqueue" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Run Queue" showFilter="false"
                 description="Waits for a CPU, by what held it longest.">
            <pageFilter kind="TYPE" type="kernel.RunQueueWait"/>
            <histogram groupBy="culpritName">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="culpritName:text"/>
                <column id="culpritPid:number"/>
                <column id="culpritTime:timespan"/>
                <column id="cpu:number"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.throttle" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="CPU Quota" showFilter="false"
                 description="Waits for the next period of a CPU quota, by cgroup.">
            <pageFilter kind="TYPE" type="kernel.CpuThrottle"/>
            <histogram groupBy="cgroup">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="cgroup:text"/>
                <column id="throttledTime:timespan"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.faults" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Page Faults" showFilter="false"
                 description="Waits for pages, by mapped file.">
            <pageFilter kind="TYPE" type="kernel.PageFault"/>
            <histogram groupBy="path">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="path:text"/>
                <column id="sleepCount:number"/>
                <column id="sleepTime:timespan"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.blocked" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="System Calls" showFilter="false"
                 description="Sleeps in system calls, by file or peer.">
            <pageFilter kind="TYPE" type="kernel.Blocked"/>
            <histogram groupBy="target">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="syscall:text"/>
                <column id="target:text"/>
                <column id="sleepCount:number"/>
                <column id="sleepTime:timespan"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.reclaim" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Memory Reclaim" showFilter="false"
                 description="Time spent freeing memory before any could be had.">
            <pageFilter kind="TYPE" type="kernel.MemoryReclaim"/>
            <histogram groupBy="kind">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="kind:text"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.retransmits" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="TCP Retransmits" showFilter="false"
                 description="Segments that were sent again, by peer.">
            <pageFilter kind="TYPE" type="kernel.TcpRetransmit"/>
            <histogram groupBy="remoteAddress">
              <table sortColumn="itemhistogram.count">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="localAddress:text"/>
                <column id="remoteAddress:text"/>
                <column id="state:text"/>
              </listSettings>
              <chartSettings barChartAggregates="Count" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.summary" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Thread Time" showFilter="false"
                 description="Where the time of each thread went, waits under the threshold included.">
            <pageFilter kind="TYPE" type="kernel.ThreadSummary"/>
            <histogram groupBy="eventThread">
              <table sortColumn="SUMrunQueueTime:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMrunQueueTime:timespan" width="140" sortAscending="false"/>
                <column id="SUMonCpuTime:timespan" width="140"/>
                <column id="SUMblockedTime:timespan" width="140"/>
                <column id="SUMidleTime:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="eventThread:thread"/>
                <column id="runQueueTime:timespan"/>
                <column id="onCpuTime:timespan"/>
                <column id="blockedTime:timespan"/>
                <column id="idleTime:timespan"/>
              </listSettings>
              <chartSettings barChartAttributes="runQueueTime:timespan;Total,onCpuTime:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.stalls.methods" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Method Calls" showFilter="false"
                 description="Calls of the methods named with method=.">
            <pageFilter kind="TYPE" type="kernel.MethodCall"/>
            <histogram groupBy="method">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
                <column id="SUMrunQueueTime:timespan" width="140"/>
                <column id="SUMonCpuTime:timespan" width="140"/>
                <column id="SUMblockedTime:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="method:text"/>
                <column id="runQueueTime:timespan"/>
                <column id="onCpuTime:timespan"/>
                <column id="blockedTime:timespan"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
      </page>
      <page id="dev.bpfjfr.programs" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
        <state name="BPF Programs" showFilter="false"
               description="The BPF programs on the host. Each is listed again in every chunk.">
          <pageFilter kind="TYPE" type="bpf.Program"/>
          <topic value="bpfjfr_programs"/>
          <histogram groupBy="programName">
            <table sortColumn="itemhistogram.count">
              <column id="itemhistogram.key" width="320"/>
              <column id="itemhistogram.count" width="90" sortAscending="false"/>
            </table>
          </histogram>
          <listAndChart>
            <listSettings sortColumn="startTime:timestamp">
              <column id="startTime:timestamp"/>
              <column id="programName:text"/>
              <column id="programId:number"/>
              <column id="programType:text"/>
              <column id="loaderName:text"/>
              <column id="attachments:text"/>
              <column id="maps:text"/>
            </listSettings>
            <chartSettings barChartAggregates="Count" showSpanChart="true"/>
          </listAndChart>
          <histogramSash weights="1,2"/>
        </state>
        <page id="dev.bpfjfr.programs.loads" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Loads and Unloads" showFilter="false"
                 description="Programs that came or went during the recording.">
            <pageFilter kind="OR">
              <filter kind="TYPE" type="bpf.ProgramLoad"/>
              <filter kind="TYPE" type="bpf.ProgramUnload"/>
            </pageFilter>
            <histogram groupBy="programName">
              <table sortColumn="itemhistogram.count">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="(eventType):type"/>
                <column id="programName:text"/>
                <column id="programId:number"/>
                <column id="programType:text"/>
                <column id="loaderName:text"/>
                <column id="loaderPid:number"/>
              </listSettings>
              <chartSettings barChartAggregates="Count" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.programs.cost" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Cost on the Host" showFilter="false"
                 description="How often and how long each program ran, for any process. Needs cost=on.">
            <pageFilter kind="TYPE" type="bpf.ProgramStatistics"/>
            <histogram groupBy="programName">
              <table sortColumn="SUMrunTime:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMrunTime:timespan" width="140" sortAscending="false"/>
                <column id="SUMrunCount:number" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="programName:text"/>
                <column id="programId:number"/>
                <column id="runTime:timespan"/>
                <column id="runCount:number"/>
              </listSettings>
              <chartSettings barChartAttributes="runTime:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.programs.samples" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Cost to the JVM" showFilter="false"
                 description="CPU samples of the threads of the JVM that fell in a program. Needs cost=on.">
            <pageFilter kind="TYPE" type="bpf.ProgramSample"/>
            <histogram groupBy="programName">
              <table sortColumn="itemhistogram.count">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="eventThread:thread"/>
                <column id="programName:text"/>
                <column id="programId:number"/>
                <column id="functionName:text"/>
                <column id="sourceLine:text"/>
              </listSettings>
              <chartSettings barChartAggregates="Count" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
      </page>
      <page id="dev.bpfjfr.probes" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
        <state name="Probes and Counters" showFilter="false"
               description="What each probe= and load= recorded, by type.">
          <pageFilter kind="TYPE_MATCHES" typeMatches="bpf\.(Probe|Call|Counter|Print|MapEntry|\w+\..+)"/>
          <topic value="bpfjfr_agent"/>
          <histogram groupBy="(eventType)">
            <table sortColumn="itemhistogram.count">
              <column id="itemhistogram.key" width="320"/>
              <column id="itemhistogram.count" width="90" sortAscending="false"/>
            </table>
          </histogram>
          <listAndChart>
            <listSettings sortColumn="startTime:timestamp">
              <column id="startTime:timestamp"/>
              <column id="(eventType):type"/>
              <column id="duration:timespan"/>
            </listSettings>
            <chartSettings barChartAggregates="Count" showSpanChart="true"/>
          </listAndChart>
          <histogramSash weights="1,2"/>
        </state>
        <page id="dev.bpfjfr.probes.calls" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Calls" showFilter="false"
                 description="Calls timed from entry to return, by probe.">
            <pageFilter kind="TYPE" type="bpf.Call"/>
            <histogram groupBy="probe">
              <table sortColumn="SUMduration:timespan">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMduration:timespan" width="140" sortAscending="false"/>
                <column id="MAXduration:timespan" width="140"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="duration:timespan"/>
                <column id="eventThread:thread"/>
                <column id="probe:text"/>
                <column id="arg0:raw number"/>
                <column id="returnValue:raw number"/>
              </listSettings>
              <chartSettings barChartAttributes="duration:timespan;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.probes.counters" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Counters" showFilter="false"
                 description="The change of each counter, over all threads of the JVM.">
            <pageFilter kind="TYPE" type="bpf.Counter"/>
            <histogram groupBy="counter">
              <table sortColumn="SUMchange:number">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMchange:number" width="140" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="counter:text"/>
                <column id="change:number"/>
                <column id="value:number"/>
              </listSettings>
              <chartSettings barChartAttributes="change:number;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.probes.features" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Agent Features" showFilter="false"
                 description="Which parts of the agent ran, and why others did not.">
            <pageFilter kind="TYPE" type="bpf.Feature"/>
            <histogram groupBy="feature">
              <table sortColumn="itemhistogram.count">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="feature:text"/>
                <column id="active:boolean"/>
                <column id="reason:text"/>
              </listSettings>
              <chartSettings barChartAggregates="Count" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
        <page id="dev.bpfjfr.probes.losses" factory="org.openjdk.jmc.flightrecorder.ui.itemhandler">
          <state name="Lost Records" showFilter="false"
                 description="Records that were dropped before they could be read.">
            <pageFilter kind="TYPE" type="bpf.DataLoss"/>
            <histogram groupBy="source">
              <table sortColumn="SUMcount:number">
                <column id="itemhistogram.key" width="320"/>
                <column id="itemhistogram.count" width="90"/>
                <column id="SUMcount:number" width="140" sortAscending="false"/>
              </table>
            </histogram>
            <listAndChart>
              <listSettings sortColumn="startTime:timestamp">
                <column id="startTime:timestamp"/>
                <column id="source:text"/>
                <column id="count:number"/>
              </listSettings>
              <chartSettings barChartAttributes="count:number;Total" showSpanChart="true"/>
            </listAndChart>
            <histogramSash weights="1,2"/>
          </state>
        </page>
      </page>
    </pages>
  </extension>
</fragment>
