// The keys of machineFunctionInfo, and what llc prints for them.

#include "extractor.h"

#include "llvm/CodeGen/MIRYamlMapping.h"
#include "llvm/Support/YAMLParser.h"

namespace extractor {
namespace {

/// Pretends that a document has every key, and notes which ones the back end asks for.
class KeyRecorder : public yaml::Input {
public:
  KeyRecorder() : Input("{}", nullptr, [](const SMDiagnostic &, void *) {}) {
    setContext(static_cast<Input *>(this));
    setCurrentDocument();
  }

  std::vector<std::string> Paths;

private:
#if LLVM_VERSION_MAJOR >= 22
  using Key = StringRef;
#else
  using Key = const char *;
#endif
  bool preflightKey(Key Name, bool, bool, bool &UseDefault, void *&) override {
    UseDefault = false;
    Open.emplace_back(Name);
    Paths.push_back(join(Open, "."));
    return true;
  }
  void postflightKey(void *) override { Open.pop_back(); }
  void beginMapping() override {}
  void endMapping() override {}
  unsigned beginSequence() override { return 0; }
  unsigned beginFlowSequence() override { return 0; }
  void scalarString(StringRef &, yaml::QuotingType) override {}
  void setError(const Twine &) override {}

  std::vector<std::string> Open;
};

void collectScalars(yaml::Node *Node, const std::string &Path, StringMap<std::string> &Scalars) {
  if (auto *Scalar = dyn_cast<yaml::ScalarNode>(Node))
    Scalars[Path] = Scalar->getRawValue().trim();
  if (auto *Mapping = dyn_cast<yaml::MappingNode>(Node))
    for (yaml::KeyValueNode &Entry : *Mapping) {
      std::string Key = cast<yaml::ScalarNode>(Entry.getKey())->getRawValue().str();
      collectScalars(Entry.getValue(), Path.empty() ? Key : Path + "." + Key, Scalars);
    }
}

StringMap<std::string> printedValues(const Machine &M) {
  StringMap<std::string> Scalars;
  std::unique_ptr<yaml::MachineFunctionInfo> Info(M.target().convertFuncInfoToYAML(M.function()));
  if (!Info)
    return Scalars;
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Printer(Stream);
  Printer.setWriteDefaultValues(true);
  Printer << Info;
  SourceMgr Sources;
  yaml::Stream Documents(Text, Sources);
  collectScalars(Documents.begin()->getRoot(), "", Scalars);
  return Scalars;
}

} // namespace

void writeFunctionInfo(json::OStream &Out, const Machine &M) {
  std::unique_ptr<yaml::MachineFunctionInfo> Info(M.target().createDefaultFuncInfoYAML());
  if (!Info)
    return;
  KeyRecorder Recorder;
  Info->mappingImpl(Recorder);
  StringMap<std::string> Printed = printedValues(M);
  Out.attributeArray("function_info", [&] {
    for (const std::string &Path : Recorder.Paths)
      Out.value(json::Object{{"path", Path}, {"default", Printed.lookup(Path)}});
  });
}

} // namespace extractor
