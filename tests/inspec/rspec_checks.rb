# Runs the body of a `describe` with RSpec and rspec-its, as InSpec does.

require "rspec/core"
require "rspec/expectations"
require "rspec/its"

module Checks
  def self.run(target, &body)
    group = RSpec.describe(target.to_s) { subject { target } }
    group.class_exec(&body)
    group.run
    group.descendants.flat_map(&:examples).map do |example|
      { status: example.execution_result.status, message: example.exception&.message }
    end
  end
end
