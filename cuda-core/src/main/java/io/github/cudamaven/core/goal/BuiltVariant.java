package io.github.cudamaven.core.goal;

import io.github.cudamaven.core.project.BuildOutput;
import io.github.cudamaven.core.project.Sources;
import io.github.cudamaven.core.project.Target;

/** What the build goal made for one variant, and from what. An IDE is given the {@code first}. */
record BuiltVariant(Target target, Sources sources, BuildOutput output, boolean first) {}
