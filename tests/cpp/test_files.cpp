#include <filesystem>
#include <fstream>
#include <sstream>

#include "problems.h"

TEST_CASE("models follow one another in a stream") {
  const Problem p = blobs(60, 3, 3, 9);
  std::stringstream stream;
  save({fit_svm(p.view(), p.y).model,
        {"a", "b", "c"},
        {"x", "y", "z"},
        {{"note", std::string("\0\1", 2)}}},
       stream);
  save({fit_lda(p.view(), p.y).model}, stream);
  const ModelFile first = load(stream), second = load(stream);
  CHECK(first.predict(p.view()) == p.y);
  CHECK(first.class_name(2) == "c");
  CHECK(first.feature_names.at(1) == "y");
  CHECK(first.metadata.at("note").size() == 2);
  CHECK(std::get<LdaModel>(second.model).predict(p.view()) == p.y);
  CHECK(second.class_name(2) == "2");
}

TEST_CASE("every cut and every changed byte is refused") {
  const Problem p = blobs(8, 2);
  const std::string bytes = to_bytes({fit_svm(p.view(), p.y).model});
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    check_refused("truncated", [&] { from_bytes(bytes.substr(0, k)); });
    std::string changed = bytes;
    changed[k] ^= 0x40;
    std::istringstream stream(changed);
    CHECK_THROWS_AS(load(stream), ModelFileError);
  }
}

TEST_CASE("released files open and write back the same bytes") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(MODELS "/v1")) {
    if (entry.path().extension() != ".ldf") continue;
    std::ifstream stream(entry.path(), std::ios::binary);
    CHECK(to_bytes(load(entry.path())) == std::string(std::istreambuf_iterator<char>(stream), {}));
    ++count;
  }
  CHECK(count >= 10);
}
