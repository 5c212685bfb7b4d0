"""The fields with which jobs and batches alike describe a program."""

from stratiform.schema import strings, text
from stratiform.schema.rules import exactly_one

ARGS = strings("args", "The arguments that the driver is given.")
JARS = strings("jar_file_uris", "Jar files to add to the class path.")
PYTHON_FILES = strings("python_file_uris", "More .py, .egg or .zip files for the program to import.")
FILES = (
    strings("file_uris", "Files to copy to the working directory."),
    strings("archive_uris", "Archives to unpack in the working directory."),
)
JAVA = (
    text("main_class", "The class to run, from `jar_file_uris` or the image."),
    text("main_jar_file_uri", "The jar file whose main class is run."),
    ARGS,
    JARS,
    *FILES,
)
ONE_MAIN = exactly_one("main_class", "main_jar_file_uri")
