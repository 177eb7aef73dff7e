package regionbalancer.hbase.tool;

import com.google.common.collect.Iterators;
import com.google.gson.JsonElement;
import com.google.protobuf.Message;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.Snapshot;

/** Writes the parts of a request as a snapshot file, with a line for each server and region. */
final class SnapshotFile {
  private SnapshotFile() {}

  /** So that a wrong path shows before the measuring, and not after it. */
  static void requireWritable(Path file) throws Failure {
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file)
        || !Files.isDirectory(folder)
        || !Files.isWritable(isPlain(file) ? folder : file)) {
      throw Failure.refused(
          "%s can't be written. Name a file in a folder that exists, and that you may write to.",
          file);
    }
  }

  /** A file is written whole or not at all. Null is standard output. */
  static void write(Iterator<PlanRequest> parts, Path file) throws IOException {
    if (file == null) {
      write(parts, new FileOutputStream(FileDescriptor.out));
    } else if (!isPlain(file)) {
      write(parts, Files.newOutputStream(file));
    } else {
      Path target = Files.exists(file) ? file.toRealPath() : file;
      Path draft = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID());
      try {
        write(parts, Files.newOutputStream(draft));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    }
  }

  /** A pipe or a device must not be replaced. */
  private static boolean isPlain(Path file) {
    return Files.isRegularFile(file) || !Files.exists(file);
  }

  private static void write(Iterator<PlanRequest> parts, OutputStream stream) throws IOException {
    try (Writer out = new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8))) {
      Snapshot head = parts.next().getSnapshot();
      out.write("{\n");
      for (Map.Entry<String, JsonElement> field :
          Json.of(head.toBuilder().clearServers().build()).entrySet()) {
        out.write("  \"" + field.getKey() + "\": " + field.getValue() + ",\n");
      }
      writeList(out, "servers", head.getServersList().iterator());
      out.write(",\n");
      writeList(
          out,
          "regions",
          Iterators.concat(
              Iterators.transform(parts, part -> part.getSnapshot().getRegionsList().iterator())));
      out.write("\n}\n");
    }
  }

  private static void writeList(Writer out, String key, Iterator<? extends Message> items)
      throws IOException {
    out.write("  \"" + key + "\": [");
    while (items.hasNext()) {
      out.write("\n    " + Json.of(items.next()) + (items.hasNext() ? "," : ""));
    }
    out.write("\n  ]");
  }
}
