#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace headrace::engine {

/// Lets SQL reach objects of this process by key, never by address. Thread-safe.
template <class T>
class Registry {
 public:
  void put(const std::string& key, std::shared_ptr<T> object) {
    const std::scoped_lock lock(mutex_);
    objects_[key] = std::move(object);
  }
  void erase(const std::string& key) {
    std::shared_ptr<T> freed_after_the_lock = find(key);
    const std::scoped_lock lock(mutex_);
    objects_.erase(key);
  }
  /// Null if there is none.
  std::shared_ptr<T> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(key);
    return found == objects_.end() ? nullptr : found->second;
  }

  /// Keeps an object registered, under a key that is no table's name, for as long as this lives.
  class Loan {
   public:
    Loan(Registry& registry, std::shared_ptr<T> object) : registry_(registry), key_(registry.fresh_key()) {
      registry_.put(key_, std::move(object));
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() { registry_.erase(key_); }

    [[nodiscard]] const std::string& key() const { return key_; }

   private:
    Registry& registry_;
    std::string key_;
  };

 private:
  std::string fresh_key() {
    const std::scoped_lock lock(mutex_);
    return "L" + std::to_string(++loans_);
  }

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<T>> objects_;
  std::size_t loans_ = 0;
};

}  // namespace headrace::engine
