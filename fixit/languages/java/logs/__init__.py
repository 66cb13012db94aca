"""What Maven, Gradle and the JVM's compilers print."""
