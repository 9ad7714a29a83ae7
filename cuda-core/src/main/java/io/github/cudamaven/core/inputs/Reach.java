package io.github.cudamaven.core.inputs;

/** What a step may have read, where no tool reports it. A release must compare all of that. */
public enum Reach {
  /** Any header, library or package of the checkout, as with a search or a trial compile. */
  NATIVE_FILES,
  /** Any file of the checkout but its Java sources, as with a program. */
  FILES,
  /** The Java sources too, as the step names them. */
  JAVA,
  /** The commit and its tags, as the step runs git. */
  GIT
}
