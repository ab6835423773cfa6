// Just enough JSON for the host program to describe a project to Python.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

namespace ascendsim {

struct Json {
    Json() : text("null") {}
    Json(bool value) : text(value ? "true" : "false") {}
    Json(double value);
    Json(const char* value);
    Json(const std::string& value) : Json(value.c_str()) {}
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    Json(T value) : text(std::to_string(value)) {}
    template <class T, std::enable_if_t<std::is_enum_v<T>, int> = 0>
    Json(T value) : Json(static_cast<int64_t>(value)) {}
    template <class T>
    Json(const std::vector<T>& items) : text("[]") {
        for (const T& item : items) Append(item);
    }

    static Json List();
    static Json Object();
    void Append(const Json& item);
    // A key that is set again keeps its last value, as Python reads it.
    Json& Set(const char* key, const Json& value);

    std::string text;
};

}  // namespace ascendsim
