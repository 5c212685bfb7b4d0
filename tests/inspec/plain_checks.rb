# Runs the body of a `describe` with a few matchers of our own, for a machine that has no RSpec.

Example = Struct.new(:subject) do
  def should(matcher) = matcher.call(subject) || raise("got #{subject.inspect}")
  def should_not(matcher) = !matcher.call(subject) || raise("got #{subject.inspect}")
  def exist = ->(value) { value.respond_to?(:exists?) ? value.exists? : value.exist? }
  def eq(wanted) = ->(value) { value == wanted }
  def be_empty = :empty?.to_proc
  def be_nil = :nil?.to_proc
end

Group = Struct.new(:subject, :results) do
  def it(&) = its("itself", &)

  def its(path, &)
    Example.new(path.split(".").reduce(subject, :public_send)).instance_eval(&)
    results << { status: "passed" }
  rescue StandardError => e
    results << { status: "failed", message: e.message }
  end
end

module Checks
  def self.run(subject, &) = Group.new(subject, []).tap { |group| group.instance_eval(&) }.results
end
