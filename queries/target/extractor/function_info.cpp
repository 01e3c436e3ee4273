// The keys of machineFunctionInfo.

#include "extractor.h"

#include "llvm/CodeGen/MIRYamlMapping.h"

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

} // namespace

void writeFunctionInfo(json::OStream &Out, const Machine &M) {
  std::unique_ptr<yaml::MachineFunctionInfo> Info(M.target().createDefaultFuncInfoYAML());
  if (!Info)
    return;
  KeyRecorder Recorder;
  Info->mappingImpl(Recorder);
  Out.attribute("function_info", json::Array(Recorder.Paths));
}

} // namespace extractor
