package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.BuiltFile;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;
import java.nio.file.Path;
import java.util.List;

/** What the build goal made for one variant, and from what. An IDE is given the {@code first}. */
record BuiltVariant(
    Target target,
    Sources sources,
    List<BuiltFile> files,
    List<Path> libraryFolders,
    List<BuildOutput.ObjectFile> objects,
    PackedJar jar,
    boolean first) {}
