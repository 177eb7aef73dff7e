package regionbalancer.hbase.tool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import regionbalancer.v1.RegionMove;

class PlanFileTest {
  private static final String JSON =
      """
      {"moves": [{"region": "a", "from": null, "to": "rs1", "wave": 0, "reason": "unassigned"},
                 {"region": "b", "from": "rs1", "to": "rs2", "wave": 1, "reason": "read_rate"}],
       "why": "Other keys are not read."}
      """;
  private static final String YAML =
      """
      moves:
        - {region: a, to: rs1, reason: unassigned}
        - {region: b, from: rs1, to: rs2, wave: 1, reason: read_rate}
      """;

  @TempDir private Path folder;

  private List<RegionMove> read(String name, String text) throws IOException, Failure {
    return PlanFile.read(Files.writeString(folder.resolve(name), text));
  }

  @Test
  void jsonAndYamlGiveTheSameMovesHoweverTheyAreSaved() throws Exception {
    List<RegionMove> moves = read("plan.json", JSON);
    assertThat(moves).extracting(RegionMove::hasFrom).containsExactly(false, true);
    assertThat(read("plan.yaml", YAML)).isEqualTo(moves);
    assertThat(read("PLAN.JSON", "\uFEFF" + JSON.replace("\n", "\r\n"))).isEqualTo(moves);
    assertThat(read("PLAN.YML", "\uFEFF" + YAML.replace("\n", "\r\n"))).isEqualTo(moves);
  }

  @Test
  void theMovesOfABareListRunOneAtATime() throws Exception {
    assertThat(read("plan.yaml", "moves: [{region: a, to: rs1}, {region: b, to: rs1}]"))
        .extracting(RegionMove::getWave)
        .containsExactly(0, 1);
  }

  @Test
  void aNameOfDigitsStaysAsItIsWritten() throws Exception {
    assertThat(read("plan.yaml", "moves: [{region: 1588230740, to: s}, {region: 12e345, to: s}]"))
        .extracting(RegionMove::getRegion)
        .containsExactly("1588230740", "12e345");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          servers: []                                                  | no list of `moves`
          moves: [{region: a}]                                         | needs a `region` and a `to`
          moves: [{region: a, to: s, form: t}]                         | unknown key `form`
          moves: [{region: a, to: s, wave: -1}]                        | not a whole number
          moves: [{region: a, to: s}, {region: a, to: t}]              | second move of region a
          moves: [{region: a, to: s, wave: 1}, {region: b, to: s}]     | in an earlier wave
          moves: [{region: a, to: s                                    | line 1
          """)
  void aFaultIsNamed(String text, String fault) {
    assertThatThrownBy(() -> read("plan.yaml", text)).hasMessageContaining(fault);
  }

  @Test
  void aFileThatIsMissingCutOffOrInAnotherEncodingIsRefused() throws IOException {
    assertThatThrownBy(() -> PlanFile.read(folder.resolve("none"))).hasMessageContaining("no file");
    assertThatThrownBy(() -> read("plan.json", JSON.substring(0, 90)))
        .hasMessageContaining("is no plan");
    Path wide = Files.writeString(folder.resolve("wide.json"), JSON, StandardCharsets.UTF_16);
    assertThatThrownBy(() -> PlanFile.read(wide)).hasMessageContaining("not UTF-8");
  }
}
