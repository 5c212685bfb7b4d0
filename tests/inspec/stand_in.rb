# A stand-in for the few parts of InSpec that the pack and its tests use.
#
# `ruby -r CHECKS stand_in.rb PACK PROFILE` prints the controls' results in the form of InSpec's JSON reporter. CHECKS
# is rspec_checks.rb or plain_checks.rb, and runs the body of each `describe`.

require "json"
require "yaml"

module Inspec
  module Exceptions
    class ResourceFailed < StandardError; end
  end

  class Resource
    REGISTRY = {}
    attr_reader :failure_message

    def self.name(name = nil) = name ? REGISTRY[name] = self : super()
    def self.desc(_) = nil

    # As in InSpec, a resource that fails to load is still made, and fails each `describe` of it.
    def self.load(*arguments)
      allocate.tap do |resource|
        resource.send(:initialize, *arguments)
      rescue Exceptions::ResourceFailed => e
        resource.instance_variable_set(:@failure_message, e.message)
      end
    end
  end
end

class FilterTable
  def self.create = new
  def initialize = @columns = {}
  def register_column(name, field:) = @columns[name] = field

  def install_filter_methods_on_resource(resource, source)
    columns = @columns
    row = Struct.new(*columns.values, keyword_init: true)
    table = Struct.new(:rows) do
      columns.each { |name, field| define_method(name) { rows.map { |each| each.fetch(field) } } }
      define_method(:where) do |wanted = {}, &test|
        kept = rows.select { |each| wanted.all? { |field, value| value === each.fetch(field) } }
        self.class.new(kept.select { |each| !test || row.new(**each).instance_eval(&test) })
      end
      def count = rows.size
      def exist? = rows.any?
    end
    [:where, :count, :exist?, *columns.keys].each do |name|
      resource.define_method(name) { |*arguments, &block| table.new(send(source)).send(name, *arguments, &block) }
    end
  end
end

Control = Struct.new(:results) do
  def title(_) = nil

  def describe(subject, &)
    failure = subject.failure_message if subject.is_a?(Inspec::Resource)
    results.concat(failure ? [{ status: "failed", message: failure }] : Checks.run(subject, &))
  end
end

Profile = Struct.new(:inputs, :controls) do
  def input(name) = inputs.find { |each| each["name"] == name }.fetch("value")

  def control(id, &)
    controls << { id: id, results: results = [] }
    Control.new(results).instance_eval(&)
  rescue StandardError => e
    results << { status: "failed", message: e.message }
  end
end

# InSpec evaluates a library inside an object, where the constant `Inspec` has only the method `resource`.
library = Class.new { const_set(:Inspec, Class.new { def self.resource(_) = ::Inspec::Resource }) }.new
pack, directory = ARGV
Dir.glob("libraries/*.rb", base: pack) { |name| library.instance_eval(File.read(File.join(pack, name)), name) }
Inspec::Resource::REGISTRY.each { |name, resource| Control.define_method(name) { |*given| resource.load(*given) } }

profile = Profile.new(YAML.load_file(File.join(directory, "inspec.yml"))["inputs"], [])
Dir.glob("controls/*.rb", base: directory) { |name| profile.instance_eval(File.read(File.join(directory, name)), name) }
puts JSON.generate(profiles: [{ controls: profile.controls }])
