package regionbalancer.hbase.cluster;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.HRegionServer;
import org.apache.hadoop.hbase.util.JVMClusterUtil.MasterThread;
import org.apache.hadoop.hbase.util.JVMClusterUtil.RegionServerThread;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.util.ToolRunner;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Logger;
import regionbalancer.hbase.Poll;
import regionbalancer.hbase.RealService;

/**
 * HDFS, ZooKeeper, a master and region servers in this JVM, of the HBase that is on the classpath,
 * from 2.4 on. Each two loopback addresses are a rack.
 */
final class MiniCluster {
  static final String PLUGIN = "regionbalancer.hbase.RegionBalancer";
  static final long REPORT_MILLIS = 300;

  /** One for each region server. */
  final List<String> hosts;

  final Path folder;
  final Site site;
  RealService service;
  Connection connection;
  Admin admin;

  /** Otherwise each rack has one DataNode, under the name of its first region server. */
  boolean hasDataNodeOnEachHost;

  /** Settings of the region servers that the master must not have. */
  final Map<String, String> serverSettings = new TreeMap<>();

  private Configuration conf;
  private MiniDFSCluster hdfs;
  private MiniZooKeeperCluster zooKeeper;
  private LocalHBaseCluster hbase;

  /** Its files are in target/cluster/NAME. */
  MiniCluster(String name, List<String> hosts) {
    this.hosts = hosts;
    folder = Path.of(System.getProperty("build.dir"), "cluster", name);
    site = new Site(folder.resolve("conf"));
    FileUtil.fullyDelete(folder.toFile());
  }

  /** Six servers in three racks, from 127.0.0.1 on. */
  static MiniCluster ofSix(String name) {
    return new MiniCluster(
        name, IntStream.rangeClosed(1, 6).mapToObj("127.0.0.%d"::formatted).toList());
  }

  static String rack(String host) {
    return "/rack" + (Integer.parseInt(host.substring("127.0.0.".length())) + 1) / 2;
  }

  /** Starts the real service, and names it in hbase-site.xml. */
  void startService(String... flags) throws IOException, InterruptedException {
    service = RealService.forQuickRounds(Files.createTempDirectory(folder, "service"), flags);
    site.set("region.balancer.address", service.address).set("region.balancer.timeout", "2m");
  }

  /** Starts with the plug-in in the master, HBase's three rules, and two system tables. */
  void startWithPlugin() throws IOException, InterruptedException {
    site.set("hbase.master.loadbalancer.class", PLUGIN)
        .set("hbase.quota.enabled", true)
        .enable("isolateMetaTable", "isolateSystemTables", "distributeReplicas");
    startService();
    start();
  }

  void start() throws IOException, InterruptedException {
    Files.createDirectories(folder);
    FileAppender log = (FileAppender) Logger.getRootLogger().getAppender("file");
    log.setFile(folder.resolve("cluster.log").toString());
    log.activateOptions();
    conf = HBaseConfiguration.create();
    conf.set("hadoop.tmp.dir", folder.resolve("tmp").toString());
    conf.set("hbase.tmp.dir", folder.resolve("tmp").toString());
    site.set("net.topology.script.file.name", rackScript());
    conf.addResource(new org.apache.hadoop.fs.Path(site.file.toUri()));
    startHdfs(new Configuration(conf));
    String root = "hdfs://127.0.0.1:" + hdfs.getNameNodePort();
    site.set("fs.defaultFS", root)
        .set(HConstants.HBASE_DIR, root + "/hbase")
        .set("hbase.regionserver.msginterval", REPORT_MILLIS);
    conf.setInt("hbase.zookeeper.property.minSessionTimeout", 1000);
    conf.setInt("hbase.zookeeper.property.maxSessionTimeout", 200_000);
    zooKeeper = new MiniZooKeeperCluster(conf);
    zooKeeper.setTickTime(2000);
    int port = zooKeeper.startup(folder.resolve("zookeeper").toFile());
    site.set(HConstants.ZOOKEEPER_CLIENT_PORT, port).set(HConstants.ZOOKEEPER_QUORUM, "127.0.0.1");
    conf.reloadConfiguration();
    startHbase();
    connection = ConnectionFactory.createConnection(conf);
    admin = connection.getAdmin();
  }

  private void startHdfs(Configuration conf) throws IOException {
    conf.setInt("dfs.namenode.handler.count", 4);
    conf.setBoolean("dfs.namenode.edits.noeditlogchannelflush", true);
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, folder.resolve("hdfs").toString());
    Map<String, String> firstOfRack = new TreeMap<>();
    hosts.forEach(host -> firstOfRack.putIfAbsent(rack(host), host));
    this.conf.setInt("dfs.replication", firstOfRack.size());
    conf.setInt("dfs.replication", firstOfRack.size());
    List<String> nodes = hasDataNodeOnEachHost ? hosts : List.copyOf(firstOfRack.values());
    hdfs =
        new MiniDFSCluster.Builder(conf)
            .numDataNodes(nodes.size())
            .hosts(nodes.toArray(String[]::new))
            .racks(nodes.stream().map(MiniCluster::rack).toArray(String[]::new))
            .build();
    hdfs.waitActive();
  }

  private void startHbase() throws IOException {
    conf.set("hbase.wal.provider", "filesystem");
    conf.set("hbase.master.hostname", "127.0.0.1");
    conf.set("hbase.master.ipc.address", "127.0.0.1");
    conf.setInt(HConstants.MASTER_PORT, 0);
    conf.setInt(HConstants.REGIONSERVER_PORT, 0);
    conf.setInt(HConstants.MASTER_INFO_PORT, -1);
    conf.setInt(HConstants.REGIONSERVER_INFO_PORT, -1);
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", hosts.size());
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", hosts.size());
    conf.setInt("hbase.master.start.timeout.localHBaseCluster", 600_000);
    conf.setInt("hbase.master.init.timeout.localHBaseCluster", 600_000);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 10);
    // Rounds run only when they are asked for.
    conf.setInt(HConstants.HBASE_BALANCER_PERIOD, Integer.MAX_VALUE);
    // All servers share one heap and two cores.
    conf.setInt(HConstants.REGION_SERVER_HANDLER_COUNT, 5);
    conf.setInt("hbase.netty.worker.count", 2);
    conf.setBoolean("hbase.hregion.memstore.mslab.enabled", false);
    conf.setFloat(HConstants.HFILE_BLOCK_CACHE_SIZE_KEY, 0.05f);

    hbase = new LocalHBaseCluster(conf, 1, 0);
    for (String host : hosts) {
      addServer(host, 0);
    }
    hbase.startup();
  }

  private RegionServerThread addServer(String host, int port) throws IOException {
    Configuration own = new Configuration(conf);
    serverSettings.forEach(own::set);
    own.set("hbase.unsafe.regionserver.hostname", host);
    own.set("hbase.regionserver.ipc.address", host);
    own.setInt(HConstants.REGIONSERVER_PORT, port);
    return hbase.addRegionServer(own, hbase.getRegionServers().size());
  }

  private Path rackScript() throws IOException {
    StringBuilder script = new StringBuilder("#!/bin/sh\nfor host; do case $host in\n");
    hosts.forEach(host -> script.append("%s) echo %s;;%n".formatted(host, rack(host))));
    script.append("*) echo /default-rack;;\nesac; done\n");
    Path file = Files.writeString(folder.resolve("racks.sh"), script);
    FileUtil.setExecutable(file.toFile(), true);
    return file;
  }

  /** Edits hbase-site.xml, and runs {@code update_config} on the master. */
  void updateConfig(String key, Object value) throws IOException {
    site.set(key, value);
    admin.updateConfiguration(master().getServerName());
  }

  HMaster master() {
    return hbase.getActiveMaster();
  }

  MiniDFSCluster hdfs() {
    return hdfs;
  }

  /** What {@code hdfs fsck /} prints. */
  String fsck() throws Exception {
    ByteArrayOutputStream report = new ByteArrayOutputStream();
    ToolRunner.run(
        new DFSck(hdfs.getConfiguration(0), new PrintStream(report, true)), new String[] {"/"});
    return report.toString();
  }

  int zooKeeperPort() {
    return zooKeeper.getClientPort();
  }

  /** Stops a server without a flush, so that the master recovers its regions from the WAL. */
  void crash(ServerName server) {
    end(server, running -> running.abort("crashed on purpose"));
  }

  /** Stops a server cleanly, and returns the new one at its address. */
  ServerName restart(ServerName server) throws IOException {
    end(server, running -> running.stop("restarted on purpose"));
    return startAgain(server);
  }

  /** Returns a new server at the address of one that has ended. */
  ServerName startAgain(ServerName server) throws IOException {
    RegionServerThread thread = addServer(server.getHostname(), server.getPort());
    thread.start();
    HRegionServer started = thread.getRegionServer();
    Poll.await("the server is back")
        .until(
            () ->
                started.isOnline()
                    && master().getServerManager().isServerOnline(started.getServerName()));
    return started.getServerName();
  }

  private void end(ServerName server, Consumer<HRegionServer> how) {
    for (RegionServerThread thread : hbase.getLiveRegionServers()) {
      if (thread.getRegionServer().getServerName().equals(server)) {
        how.accept(thread.getRegionServer());
        Poll.await("the server ends").until(() -> !thread.isAlive());
      }
    }
    Poll.await("the master notices")
        .until(() -> !master().getServerManager().isServerOnline(server));
    settle();
  }

  /** Stops the master, and starts another. */
  void failOver() throws IOException {
    int servers = master().getServerManager().getOnlineServers().size();
    List<MasterThread> old = hbase.getLiveMasters();
    master().stop("failed over on purpose");
    Poll.await("the master ends").until(() -> old.stream().noneMatch(Thread::isAlive));
    Configuration own = new Configuration(conf);
    own.reloadConfiguration();
    own.setInt("hbase.master.wait.on.regionservers.mintostart", servers);
    MasterThread next = hbase.addMaster(own, hbase.getMasters().size());
    next.start();
    Poll.await("a master takes over").until(() -> next.getMaster().isInitialized());
    settle();
  }

  /** Waits for a report from each server that it began to gather after this time. */
  void awaitReportsAfter(long millis) {
    Poll.await("every server reports")
        .until(
            () ->
                master().getServerManager().getOnlineServers().values().stream()
                    .allMatch(report -> report.getLastReportTimestamp() > millis));
  }

  /** Waits until the master's status shows the cluster as it is. */
  void awaitReports() {
    settle();
    awaitReportsAfter(System.currentTimeMillis());
  }

  /** Waits until the master has no work left. */
  void settle() {
    Poll.await("the master is idle")
        .until(
            () ->
                !master().getAssignmentManager().hasRegionsInTransition()
                    && !master().getServerManager().areDeadServersInProgress()
                    && master().getMasterProcedureExecutor().getProcedures().stream()
                        .allMatch(procedure -> procedure.isFinished()));
  }

  /** Also after a start that failed half way. */
  void stop() throws IOException, InterruptedException {
    if (service != null) {
      service.kill();
    }
    if (connection != null) {
      connection.close();
    }
    if (hbase != null) {
      hbase.shutdown();
      hbase.join();
    }
    if (zooKeeper != null) {
      zooKeeper.shutdown();
    }
    if (hdfs != null) {
      hdfs.shutdown(true);
    }
  }
}
