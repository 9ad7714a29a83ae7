package io.github.cudamaven.core.compiler;

import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Host;
import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.compiler.DeviceCompiler.Unit;
import io.github.cudamaven.core.engine.Step;
import io.github.cudamaven.core.inputs.Dependencies;
import io.github.cudamaven.core.inputs.Depfile;
import io.github.cudamaven.core.inputs.OptionWords;
import io.github.cudamaven.core.nvrtc.NvrtcCall;
import io.github.cudamaven.core.process.ProcessResult;
import io.github.cudamaven.core.project.Flags;
import io.github.cudamaven.core.project.KernelFormat;
import io.github.cudamaven.core.project.Project;
import io.github.cudamaven.core.project.Target;
import io.github.cudamaven.loader.format.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** NVRTC. Each step is one worker JVM, which compiles one file for all of its architectures. */
final class Nvrtc implements DeviceCompiler {
  private static final Version FIRST_WITH_CACHE = Version.of(12, 9);

  private final Target.Cuda target;
  private final Project project;
  private final NvrtcCall nvrtc;
  private final Path folder;
  private final List<String> options = new ArrayList<>();
  private final List<String> searchPath = new ArrayList<>();
  private final List<String> optionFiles;
  private final Map<String, String> identity = new LinkedHashMap<>();

  Nvrtc(Host host, Target.Cuda target, Flags flags, Path folder) {
    this.target = target;
    this.folder = folder;
    project = target.project();
    nvrtc = target.toolkit.nvrtc(host).orElseThrow();
    NvrtcOptions typed = new NvrtcOptions(flags, project.basedir());
    optionFiles = new OptionWords(flags.compilerOptions(), project.basedir()).files();
    searchPath.addAll(typed.firstFolders);
    List<Path> own = flags.including(OptixSdk.folders(host)).includeFolders();
    own.forEach(each -> searchPath.add(project.argument(each)));
    searchPath.addAll(typed.laterFolders);
    target.toolkit.includeFolders().forEach(each -> searchPath.add(Disk.portable(each)));
    searchPath.forEach(each -> options.add("--include-path=" + each));

    Map<String, String> defines = new TreeMap<>(Map.of("HAVE_CUDA", "1"));
    if (target.isDebug()) {
      options.add("-G");
    } else {
      defines.put("NDEBUG", "1");
    }
    if (target.isProfile()) {
      options.add("-lineinfo");
    }
    defines.putAll(flags.defines());
    defines.forEach((name, value) -> options.add("--define-macro=" + name + "=" + value));
    options.addAll(typed.options);
    // CUDA 13's own headers use the deprecated double4, and NVRTC has no system headers to be quiet
    // in.
    options.add("--define-macro=__NV_NO_VECTOR_DEPRECATION_DIAG");
    // NVRTC writes no depfile. This lists the headers, unless the result comes from its own cache.
    options.add("-Xcudafe=-H");
    if (!FIRST_WITH_CACHE.isAfter(target.toolkit.version())) {
      options.add("-no-cache");
    }

    identity.put(SETTING, "nvrtc " + NvrtcCall.FORMAT);
    identity.put(
        "the toolkit", target.toolkit.identity() + nvrtc.library() + Disk.size(nvrtc.library()));
    identity.put("the build type", target.options().buildType().name());
    identity.put("a define", flags.defines().toString());
    identity.put("an option", typed.options.toString());
    if (options.stream().anyMatch(option -> option.matches(SourceGroup.RECORDS_FOLDER))) {
      identity.put("the project's folder", project.basedir().toString());
    }
  }

  @Override
  public Step kernel(Unit unit, KernelFormat format) {
    String source = project.argument(unit.source());
    String architectures =
        unit.architectures().stream().map(Object::toString).collect(joining(","));
    List<String> words =
        new ArrayList<>(List.of(UserInput.label(format), source, unit.output(), architectures));
    words.addAll(options);
    if (format == KernelFormat.OPTIX_IR) {
      words.add("--optix-ir");
    }

    Map<String, String> settings = new LinkedHashMap<>(identity);
    settings.put("the architecture list", architectures);

    List<String> inputs = HostToolchain.joined(List.of(source), optionFiles);
    Step.Discovery discovery =
        new Step.Discovery(
            NvrtcCall.jvmArguments(project.argument(Disk.folder(folder))),
            ended -> dependencies(inputs, ended.result()),
            result -> messages(unit.source(), result),
            scratch -> {});
    Step.Tool tool = worker(unit.architectures().size());
    return new Step(unit.label(), tool, words, inputs, List.of(unit.output()), settings, discovery);
  }

  private Step.Tool worker(int passes) {
    return new Step.Tool(
        nvrtc.java(),
        List.of(),
        project.basedir(),
        nvrtc.environment(),
        Host.pathCharset(),
        1,
        "",
        source -> 0.1 * passes * HostToolchain.weight(source),
        (file, spelled, words) -> {
          Disk.write(file, nvrtc.job(words));
          return spelled;
        });
  }

  /** Text that NVRTC cannot read is the cause of whatever it says, and of a false success. */
  private String messages(Path source, ProcessResult result) {
    NvrtcText.check(source, NvrtcText.IN_SOURCE);
    filesAmong(NvrtcCall.headersRead(result).orElse(List.of())).stream()
        .map(project.basedir()::resolve)
        .filter(file -> target.toolkit.includeFolders().stream().noneMatch(file::startsWith))
        .forEach(file -> NvrtcText.check(file, NvrtcText.IN_HEADER));
    return NvrtcMessages.of(result, target.toolkit);
  }

  private Dependencies dependencies(List<String> inputs, ProcessResult result) {
    Optional<List<String>> listed = NvrtcCall.headersRead(result);
    List<String> headers = filesAmong(listed.orElse(List.of()));
    boolean known = listed.isPresent() && listed.get().size() == headers.size();
    return Dependencies.of(
        HostToolchain.joined(inputs, headers),
        HostToolchain.joined(searchPath, List.of(".")),
        known ? Dependencies.Coverage.COMPLETE : Dependencies.Coverage.INCOMPLETE,
        project.basedir());
  }

  private List<String> filesAmong(List<String> lines) {
    return lines.stream().filter(line -> Depfile.isFile(project.basedir(), line)).toList();
  }
}
