package regionbalancer.hbase.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import regionbalancer.v1.RegionMove;

class JournalTest {
  @TempDir private Path folder;

  /** Of a real run of six moves, which was killed during its third. Never change that file. */
  private static String versionOne() throws IOException {
    try (InputStream in = JournalTest.class.getResourceAsStream("/journals/version-1.jsonl")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private Journal read(String text) throws IOException, Failure {
    return Journal.read(Files.writeString(folder.resolve("journal.jsonl"), text));
  }

  @Test
  void aJournalOfVersionOneOpensWhole() throws Exception {
    Journal journal = read(versionOne());
    assertThat(journal.clusterId()).hasSize(36);
    assertThat(journal.command()).isEqualTo("execute");
    assertThat(journal.limits().parallel()).isEqualTo(1);
    assertThat(journal.moves).extracting(RegionMove::getWave).containsExactly(0, 0, 1, 1, 2, 2);
    assertThat(journal.moves)
        .allMatch(move -> move.hasFrom() && move.getReason().equals("region_count"));
    assertThat(journal.begun()).isEqualTo(journal.moves.subList(0, 3));
    assertThat(journal.unfinished()).isEqualTo(journal.moves.subList(2, 6));
  }

  @Test
  void whatIsWrittenReadsBack() throws Exception {
    Limits limits = new Limits();
    limits.maxMovesPerDay = 7L;
    RegionMove.Builder move = RegionMove.newBuilder().setTo("rs\"1\"\n").setReason("für");
    List<RegionMove> moves =
        List.of(move.setRegion("a").build(), move.setRegion("b").setFrom("rs2").setWave(3).build());
    Journal written = Journal.create(folder, "id", "run", limits, moves);
    written.record(Journal.Event.STARTED, "a");
    written.record(Journal.Event.SKIPPED, "a");
    written.record(Journal.Event.MOVED, "b");

    Journal journal = Journal.read(written.file);
    assertThat(journal.moves).isEqualTo(moves);
    assertThat(journal.begun()).containsExactly(moves.get(1));
    assertThat(journal.unfinished()).containsExactly(moves.get(0));
    assertThat(new Limits().over(journal.limits()).maxMovesPerDay).isEqualTo(7);
  }

  @Test
  void aLineThatAKillCutOffIsWrittenOver() throws Exception {
    Journal journal = read(versionOne() + "{\"at\":\"20");
    journal.record(Journal.Event.MOVED, journal.moves.get(2).getRegion());
    assertThat(Journal.read(journal.file).unfinished()).isEqualTo(journal.moves.subList(3, 6));
  }

  @Test
  void aJournalThatAnEditorSavedReadsTheSame() throws Exception {
    Journal journal = read("\uFEFF" + versionOne().replace("\n", "\r\n") + "\r\n");
    assertThat(journal.unfinished()).isEqualTo(journal.moves.subList(2, 6));
  }

  @Test
  void anotherVersionOrADamagedLineIsNamed() {
    assertThatThrownBy(() -> read(versionOne().replace("\"version\":1", "\"version\":2")))
        .hasMessageContaining("it has version 2, and this tool reads version 1");
    assertThatThrownBy(() -> read(versionOne().replace("\"moved\"", "\"gone\"")))
        .hasMessageContaining("Line 3");
    assertThatThrownBy(() -> read("")).hasMessageContaining("is no journal");
  }
}
