"""Compile the plugin's protocol.proto into the file descriptor that it loads."""

from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc

PLUGIN = Path(__file__).parents[1] / "src" / "stratiform" / "plugin"


def compile_to(target: Path) -> None:
    if protoc.main(["protoc", f"-I{PLUGIN}", f"--descriptor_set_out={target}", "protocol.proto"]):
        raise SystemExit("protoc failed")
    target.write_bytes(FileDescriptorSet.FromString(target.read_bytes()).file[0].SerializeToString())


if __name__ == "__main__":
    compile_to(PLUGIN / "protocol.binpb")
