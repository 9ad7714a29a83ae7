package io.github.cudamaven.core.binary;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Installed;
import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Architecture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our readers against cuobjdump, readelf and objdump. */
class RealBinariesTest {
  @TempDir Path folder;

  private static List<String> all(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "12.4,70-real,true",
    "12.9,'75,100f,120a-real',false",
    "13.0,'80,90a-real',false",
    "13.2,'86-virtual,110f-real',true"
  })
  void factsAgreeWithTheVendorsTools(String version, String architectures, boolean compressed) {
    Workspace space =
        Workspace.withLibrary(folder.resolve("p"), "1")
            .cuda(version)
            .source("k.cu", Workspace.KERNEL);
    space.architectures = architectures;
    if (compressed) {
      // With the shared runtime, the compressed cubin is the only evidence.
      space.nvccOptions.addAll(List.of("-Xfatbin", "-compress-all"));
      space.runtime = Target.CudaRuntime.SHARED;
    }
    space.build();
    Binary binary = space.binary();
    Path cuobjdump =
        Installed.toolkit(version.equals("13.0") ? "13.2" : version).resolve("bin/cuobjdump");
    Map<String, List<String>> dumped =
        Pattern.compile("Fatbin (elf|ptx) code:\\s+=+\\s+arch = sm_(\\w+)")
            .matcher(space.exec(cuobjdump, "-all", space.library()))
            .results()
            .collect(
                Collectors.groupingBy(
                    match -> match.group(1),
                    Collectors.mapping(match -> match.group(2), Collectors.toList())));
    assertThat(binary.sass())
        .extracting(Architecture::target)
        .containsExactlyInAnyOrderElementsOf(dumped.getOrDefault("elf", List.of()));
    assertThat(binary.ptx())
        .extracting(Architecture::target)
        .containsExactlyInAnyOrderElementsOf(dumped.getOrDefault("ptx", List.of()));
    assertThat(binary.cudaVersion()).hasToString(version);

    String elf =
        space.exec(Installed.program("readelf"), "-W", "-d", "-V", "--dyn-syms", space.library());
    assertThat(binary.tables().needs()).isEqualTo(all("\\(NEEDED\\).*\\[(.*)]", elf));
    assertThat(binary.tables().searchPaths())
        .isEqualTo(all("\\(RUNPATH\\).*\\[(.*)]", elf))
        .containsExactly("$ORIGIN");
    assertThat(binary.tables().symbolVersions())
        .containsExactlyInAnyOrderElementsOf(all("Name: (\\S+)  Flags", elf));
    assertThat(binary.tables().undefined())
        .containsExactlyInAnyOrderElementsOf(all("GLOBAL DEFAULT  UND (\\w+)", elf));
    assertThat(all("(?:GLOBAL|WEAK) +DEFAULT +\\d+ (\\w+)", elf))
        .containsExactly("Java_Lib_value")
        .containsExactlyElementsOf(binary.tables().exports());
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"12.4,'80,90a',false", "12.9,100-real,true", "13.0,90-real,true"})
  void soTheyDoInOtherCombinations(String version, String architectures, boolean compressed) {
    factsAgreeWithTheVendorsTools(version, architectures, compressed);
  }

  @Test
  void aDllAgreesWithObjdump() {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "1");
    Installed.program("x86_64-w64-mingw32-g++");
    space.platforms = "windows-amd64";
    assertThat(space.build()).hasFileName("a-1.0-windows-x86_64-cpu.jar");
    Binary binary = space.binary();
    assertThat(binary.tables().needs())
        .isNotEmpty()
        .isEqualTo(
            all(
                "DLL Name: (\\S+)",
                space.exec("x86_64-w64-mingw32-objdump", "-p", space.library())));
    assertThat(binary.tables().exports()).containsExactly("Java_Lib_value");
    assertThat(binary.cudaVersion()).isNull();
    assertThat(binary.glibc()).isNull();
  }

  @Test
  void anArmLibraryIsCrossBuilt() {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "1");
    Installed.program("aarch64-linux-gnu-g++");
    space.platforms = "linux-arm64";
    space.build();
    assertThat(space.binary().tables().platform()).isEqualTo("linux-aarch64");
    assertThat(space.cuda("12.9").refusal())
        .contains("cuda-cross-sbsa-12-9", "g++-aarch64-linux-gnu");
  }
}
