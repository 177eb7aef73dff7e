package regionbalancer.hbase.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that moves regions. */
final class ActingOptions {
  @Mixin Limits limits = new Limits();

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      defaultValue = "10m",
      description =
          "The longest wait for regions in transition, or for a server to restore. Default: 10m.")
  Duration patience;

  @Option(
      names = "--journal-dir",
      paramLabel = "DIR",
      defaultValue = "${sys:user.home}/.region-balancer",
      description = "Where journals go. Default: ~/.region-balancer.")
  Path journals;

  void validate() throws Failure {
    limits.validate();
    try {
      Files.createDirectories(journals);
    } catch (IOException e) {
      throw Failure.refused(
          "The folder for journals can't be made: %s. Give another --journal-dir.", e);
    }
    if (!Files.isWritable(journals)) {
      throw Failure.refused(
          "No journal can be written in %s. Give another --journal-dir.", journals);
    }
  }
}
