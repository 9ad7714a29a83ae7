package io.github.cudamaven.core.goal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.Workspace;
import io.github.cudamaven.core.base.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which variants the loader sees on the class path. */
class TestClassPathTest {
  @TempDir Path folder;

  /** Rewrites the natives jar, with one text replaced in its paths and its manifest. */
  private static void repack(Path jar, String old, String text, boolean withFolders)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipFile zip = new ZipFile(jar.toFile());
        ZipOutputStream output = new ZipOutputStream(bytes)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (withFolders || !entry.isDirectory()) {
          output.putNextEntry(new ZipEntry(entry.getName().replace(old, text)));
          byte[] content = zip.getInputStream(entry).readAllBytes();
          output.write(
              entry.getName().endsWith(".properties")
                  ? new String(content, UTF_8).replace(old, text).getBytes(UTF_8)
                  : content);
        }
      }
    }
    Disk.write(jar, bytes.toByteArray());
  }

  @ParameterizedTest
  @CsvSource({"cuda31,true", "cuda14,false"})
  void theLoaderFindsAVariantOfAnyMajorAndOneInAJarWithoutFolders(
      String flavor, boolean withFolders) throws IOException {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "7");
    repack(space.build(), "-cpu", "-" + flavor, withFolders);
    assertThat(space.runJava("Lib")).isEqualTo(flavor + " 7");
  }

  @Test
  void aCudaJarWithoutFoldersIsFoundBesideACpuJarThatHasThem() throws IOException {
    Workspace space = Workspace.withLibrary(folder.resolve("p"), "7").cuda("12.9");
    space.source("k.cu", Workspace.KERNEL).versions = "12.9,none";
    space.build();
    repack(space.results.get(0).jar(), "", "", false);
    assertThat(space.runJava("Lib")).isEqualTo("cpu 7");
    assertThat(space.onGpu("8.0, 575.57.08").runJava("Lib")).isEqualTo("cuda12 7");
  }

  @Test
  void aSingleFatbinIsReturnedWithoutAskingForTheGpu() {
    Workspace space = new Workspace(folder.resolve("p")).cuda("12.9");
    space.write("src/main/kernels/k.cu", Workspace.KERNEL);
    space.java(
        "Main",
        "class Main { public static void main(String[] a) {"
            + " System.out.print(io.github.cudamaven.loader.CudaLoader.kernel(java.lang.invoke.MethodHandles.lookup(),"
            + " \"k\").length > 0); } }");
    space.build();
    Path asked = folder.resolve("asked");
    space.environment.put(
        "PATH",
        Workspace.script(folder.resolve("gpu/nvidia-smi"), ": > '" + asked + "'; echo 8.0, 580.95")
            .getParent()
            .toString());
    assertThat(space.runJava("Main")).isEqualTo("true");
    assertThat(asked).doesNotExist();
    space.environment.merge("PATH", ":/usr/bin:/bin", String::concat);
    space.cuda("13.2").versions = "12.9,13.2";
    space.build();
    assertThat(space.runJava("Main")).isEqualTo("true");
    assertThat(asked).exists();
  }
}
