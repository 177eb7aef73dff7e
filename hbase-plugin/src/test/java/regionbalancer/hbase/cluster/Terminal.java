package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.assertj.core.api.AbstractStringAssert;
import regionbalancer.hbase.Poll;
import regionbalancer.hbase.RealService;

/**
 * An operator's terminal, in the folder of the cluster's hbase-site.xml. It has {@code
 * balancer-sim}, the tool, the real {@code hbase shell} of 2.4.17, and the real {@code hdfs}.
 */
final class Terminal {
  /** Standard output and error are in one text. */
  record Result(int status, String output) {
    /** The output, once the status is as expected. */
    AbstractStringAssert<?> assertExit(int expected) {
      assertThat(status).as("the status after%n%s", output).isEqualTo(expected);
      return assertThat(output);
    }
  }

  /** Commands that have been started. Closing it kills them. */
  record Job(Process process, Path log) implements AutoCloseable {
    String output() throws IOException {
      return Files.readString(log);
    }

    void awaitOutput(String text) throws IOException {
      Poll.await(text).until(() -> !process.isAlive() || output().contains(text));
      assertThat(output()).contains(text);
    }

    Result end() throws IOException, InterruptedException {
      try {
        assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("it ends:%n%s", output()).isTrue();
        return new Result(process.exitValue(), output());
      } finally {
        close();
      }
    }

    @Override
    public void close() {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  static final String TOOL = "regionbalancer.hbase.Tool";

  /** The docs wait five minutes between captures. {@code -Dshell.sleep=300} does so too. */
  private static final int LONGEST_SLEEP = Integer.getInteger("shell.sleep", 1);

  private final MiniCluster cluster;
  private final Path folder;
  private final Path bin;
  private int commands;

  Terminal(MiniCluster cluster) throws IOException {
    this.cluster = cluster;
    folder = cluster.site.file.getParent();
    bin = Files.createDirectories(cluster.folder.resolve("bin"));
    Files.writeString(
        folder.resolve("log4j.properties"),
        """
        log4j.rootLogger=WARN,console
        log4j.appender.console=org.apache.log4j.ConsoleAppender
        log4j.appender.console.Target=System.err
        log4j.appender.console.layout=org.apache.log4j.SimpleLayout
        """);
    Files.writeString(
        bin.resolve("short_sleep.rb"),
        "def sleep(seconds) super([seconds, %d].min) end%n".formatted(LONGEST_SLEEP));
    String own = System.getProperty("java.class.path");
    String nameNode = "-fs " + cluster.master().getConfiguration().get("fs.defaultFS");
    install(
        "hbase",
        branch("shell", System.getProperty("shell.lib") + "/*", "org.jruby.JarBootstrapMain")
            + branch(TOOL, own, TOOL));
    install("hdfs", branch("dfsadmin", own, "org.apache.hadoop.hdfs.tools.DFSAdmin " + nameNode));
  }

  private void install(String program, String branches) throws IOException {
    String script = "#!/bin/sh\ncase $1 in\n%sesac\nexit 127\n".formatted(branches);
    FileUtil.setExecutable(Files.writeString(bin.resolve(program), script).toFile(), true);
  }

  /** Runs {@code main} for {@code PROGRAM COMMAND}. A build in the background ignores Ctrl-C. */
  private String branch(String command, String classpath, String main) {
    StringBuilder options = new StringBuilder("-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      options.append(option.startsWith("--add-opens") ? " " + option : "");
    }
    return """
        %s) shift
          exec env --default-signal=INT '%s/bin/java' %s -Djruby.compile.mode=OFF \\
            -Duser.home='%s' -cp '%s:%s' %s "$@";;
        """
        .formatted(
            command, System.getProperty("java.home"), options, folder, folder, classpath, main);
  }

  /** Starts the commands, which run up to the first that fails. */
  Job start(String text) throws IOException {
    Path output = cluster.folder.resolve("terminal-" + ++commands + ".log");
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", text).directory(folder.toFile());
    String binaries = Path.of(RealService.binary("balancer-sim")).getParent().toString();
    builder.environment().merge("PATH", bin + ":" + binaries, (rest, own) -> own + ":" + rest);
    builder.environment().put("RUBYOPT", "-rshort_sleep");
    builder.environment().put("RUBYLIB", bin.toString());
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    process.getOutputStream().close();
    return new Job(process, output);
  }

  /** The job's process is the tool's JVM. */
  Job startTool(String arguments) throws IOException {
    return start("exec hbase " + TOOL + " " + arguments);
  }

  Result tryRun(String text) throws IOException, InterruptedException {
    cluster.awaitReports();
    return start(text).end();
  }

  Result tool(String arguments) throws IOException, InterruptedException {
    return tryRun("hbase " + TOOL + " " + arguments);
  }

  /** The output of commands that must all succeed. */
  String run(String text) throws IOException, InterruptedException {
    Result result = tryRun(text);
    assertThat(result.status()).as("%s%n%s", text, result.output()).isZero();
    return result.output();
  }

  Path file(String name) {
    return folder.resolve(name);
  }
}
